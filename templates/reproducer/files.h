#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

static inline std::string contents(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  return std::string(std::istreambuf_iterator<char>(in), {});
}

static inline bool has_extension(const std::string& path, const std::string& extension) {
  return path.substr(path.rfind('.') + 1) == extension;
}

