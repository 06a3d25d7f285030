{% if unsafe_options %}
cannot_tell 'an option has shell syntax in it, which nvcc would run'
{% else %}
nvcc=$(first "${NVCC:-}" "$cuda/bin/nvcc") || nvcc=$(command -v nvcc) || cannot_tell "there is no nvcc; set CUDA_HOME"
front_end() { limited "$nvcc" "$@"; }
{% endif %}
