{% if driver %}
  std::vector<CUdeviceptr> buffers(arguments.size());
{% else %}
  std::vector<char*> buffers(arguments.size());
{% endif %}
  std::vector<void*> parameters;
  for (size_t i = 0; i < arguments.size(); i++) {
    parameters.push_back(arguments[i].by_value ? (void*)arguments[i].words.data() : &buffers[i]);
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
{% if driver %}
    need(cuMemAlloc(&buffers[i], 4 * words.size()));
    need(cuMemcpyHtoD(buffers[i], words.data(), 4 * words.size()));
{% else %}
    need(cudaMalloc(&buffers[i], 4 * words.size()));
    need(cudaMemcpy(buffers[i], words.data(), 4 * words.size(), cudaMemcpyHostToDevice));
{% endif %}
    buffers[i] += 4 * guard;
  }
{% for h in held %}
  memcpy((char*)arguments[{{ h.record }}].words.data() + {{ h.byte }}, &buffers[{{ h.buffer }}], 8);  // A pointer in a record.
{% endfor %}
{% if prints %}
  fflush(stdout);
  if (!printed || dup2(fileno(printed), 1) < 0) finish(2, "cannot tell: there is no file for what the kernel prints");
{% endif %}
{% if driver %}
{% if stack_bytes %}
  need(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, {{ stack_bytes }}));
{% endif %}
{% if asks_for_shared %}
  need(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, {{ shared_bytes }}));
{% endif %}
  need(cuLaunchKernel(kernel, {{ grid }}, {{ block }}, {{ shared_bytes }}, 0, parameters.data(), nullptr));
{% else %}
{% if stack_bytes %}
  need(cudaDeviceSetLimit(cudaLimitStackSize, {{ stack_bytes }}));
{% endif %}
{% if asks_for_shared %}
  need(cudaFuncSetAttribute((const void*)::{{ kernel_name }}, cudaFuncAttributeMaxDynamicSharedMemorySize, {{ shared_bytes }}));
{% endif %}
  need(cudaLaunchKernel((const void*)::{{ kernel_name }}, dim3({{ grid }}), dim3({{ block }}), parameters.data(), {{ shared_bytes }}, 0));
{% endif %}
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
{% if driver %}
  auto state = cuStreamQuery(0);
  for (; state == CUDA_ERROR_NOT_READY; state = cuStreamQuery(0)) {
{% else %}
  auto state = cudaStreamQuery(0);
  for (; state == cudaErrorNotReady; state = cudaStreamQuery(0)) {
{% endif %}
    if (std::chrono::steady_clock::now() > deadline) finish(1, "BUG: expected the kernel to end; it still runs after 2 seconds");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // 700 to 719 are the faults that a kernel can cause.
  if (state >= 700 && state <= 719) finish(1, "BUG: expected the kernel to end; it fails with ", name_of(state));
  need(state);
{% if prints %}
{% if driver %}
  need(cuStreamSynchronize(0));
{% else %}
  need(cudaStreamSynchronize(0));
{% endif %}
  if (count_wrong_lines() != 0) finish(1, "BUG: what the kernel prints is wrong");
{% endif %}
  int wrong = 0;
  for (size_t i = 0; i < arguments.size(); i++) {
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
{% if driver %}
    need(cuMemcpyDtoH(words.data(), buffers[i] - 4 * guard, 4 * words.size()));
{% else %}
    need(cudaMemcpy(words.data(), buffers[i] - 4 * guard, 4 * words.size(), cudaMemcpyDeviceToHost));
{% endif %}
    wrong += count_wrong(arguments[i], words);
  }
  if (wrong != 0) printf("%d words are wrong\n", wrong);
  finish(wrong != 0, wrong != 0 ? "BUG: the output is wrong" : "OK: the output is right");
