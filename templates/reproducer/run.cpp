// {{ title }}
// Loads kernel.cubin, launches the kernel and checks its output.
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.
#include <cuda.h>

{% include "includes.h" %}
{% include "files.h" %}
{% include "data.h" %}

{% include "driver.h" %}
int main() {
  CUmodule module;
  CUfunction kernel;
  open_context();
  CUresult loaded = cuModuleLoadData(&module, contents("kernel.cubin").data());
{% if emulated %}
  // The fault is in the PTX, so a later GPU shows it too.
  if (loaded == CUDA_ERROR_NO_BINARY_FOR_GPU) loaded = cuModuleLoadData(&module, contents("kernel.ptx").data());
{% endif %}
  if (loaded == CUDA_SUCCESS) loaded = cuModuleGetFunction(&kernel, module, "{{ kernel_name }}");
{% if refused %}
  if (!strcmp(name_of(loaded), {{ refused }})) finish(1, "BUG: expected the driver to load it; it says ", name_of(loaded));
{% endif %}
  need(loaded);
{% include "launch.h" %}
}
