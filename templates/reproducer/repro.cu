{% if runs %}
// {{ title }}
//   {{ build }} && ./repro
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.

{{ kernel }}
// The rest launches the kernel and checks its output.
{% include "includes.h" %}

{% include "data.h" %}

static const char* name_of(cudaError_t error) { return cudaGetErrorName(error); }

static void need(cudaError_t error) {
  if (error != cudaSuccess) finish(2, "cannot tell: ", name_of(error));
}

int main() {
{% include "launch.h" %}
}
{% else %}
// {{ title }}
//   {{ build }}
// Expected: it compiles. Actual, with {{ compiler }}: {{ detail }}.

{{ kernel }}
{% endif %}
