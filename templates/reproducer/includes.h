#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>
{% if prints %}
#include <set>
#include <string>
#include <unistd.h>
{% endif %}
