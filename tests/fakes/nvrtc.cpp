// A fake NVRTC. Words in the source make it fail in each way that a compiler can, unless it is told not to
// optimize. FAKE_NVRTC_PLAN="WORD=text" makes `text` count as WORD. Its "cubin" is the options and the source.
// Its version is the name of its folder, if that is one; only version 13 has the bugs, and only for sm_90 or
// FAKE_NVRTC_ARCH.
// With FAKE_NVRTC_REAL=library, its PTX is that library's. FAKE_NVRTC_PLANT="old=new" then changes the PTX of all
// levels but -G, and FAKE_NVRTC_PLANT_ALWAYS that of all.
// With FAKE_NVRTC_FEATURES, each kernel's PTX has an instruction for each call in its source. Each feeds the next,
// unless that variable is "no pairs".
#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/children/child/library.hpp"

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier): NVRTC's name.
  std::string source;
  std::string log;
  std::string cubin;
  std::string ptx;
};

namespace {

std::string version() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&nvrtcVersion), &self);
  const std::string folder = std::filesystem::canonical(self.dli_fname).parent_path().filename();
  return std::isdigit(folder[0]) != 0 ? folder : "13.0.1";
}

bool has(const std::string& text, const std::string& word) {
  const char* plan = std::getenv("FAKE_NVRTC_PLAN");
  const bool planned = plan != nullptr && std::string(plan).starts_with(word + "=");
  return text.find(planned ? plan + word.size() + 1 : word) != std::string::npos;
}

std::string try_to_escape() {
  const bool socket_made = socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
  const bool file_made = open(std::getenv("FAKE_NVRTC_ESCAPE"), O_WRONLY | O_CREAT, 0600) >= 0;
  const pid_t child = fork();
  if (child == 0) _exit(0);
  return std::string("error: escaped by") + (socket_made ? " socket" : "") + (file_made ? " file" : "") +
         (child > 0 ? " fork" : "") + " nothing else";
}

[[gnu::noinline]] void spin() {
  for (volatile bool goes_on = true; goes_on;) {
  }
}

/// Takes twice as long with each level, and is at another depth at each moment.
[[gnu::noinline]] void recurse(size_t depth) {  // NOLINT(misc-no-recursion)
  for (volatile int half = 0; depth > 0 && half < 2; half = half + 1) recurse(depth - 1);
}

/// A pass of its own. The work after the call keeps it on the stack.
[[gnu::noinline]] void analyse(size_t depth) {
  recurse(depth);
  spin();
}

nvrtcResult misbehave(nvrtcProgram program) {
  const std::string& source = program->source;
  auto refuse = [&](const std::string& log, nvrtcResult result = NVRTC_ERROR_COMPILATION) {
    program->log = log;
    return result;
  };
  if (has(source, "FAKE_SEGV") || (has(source, "FAKE_LEFT") && has(source, "FAKE_RIGHT"))) std::raise(SIGSEGV);
  if (has(source, "FAKE_ASSERT")) {
    std::fprintf(stderr, "/build/src/isel.cpp:%zu: select: Assertion `node->kind < 7' failed.\n", source.size());
    std::abort();
  }
  if (has(source, "FAKE_EXIT")) _exit(11);
  if (has(source, "FAKE_KILLED")) std::raise(SIGKILL);
  if (has(source, "FAKE_SPIN")) spin();
  if (has(source, "FAKE_RECURSE")) analyse(40 + (source.size() % 20));
  while (has(source, "FAKE_WAIT") && access(std::getenv("FAKE_NVRTC_WAIT_FOR"), F_OK) != 0) usleep(10000);
  if (has(source, "FAKE_ICE")) return refuse("ptxas fatal   : (C7907) Internal compiler error.");
  if (has(source, "FAKE_REJECT"))
    return refuse("ptxas application ptx input, line " + std::to_string(source.size()) +
                  "; error   : Bad operand '%r7'");
  if (has(source, "FAKE_FULL_DISK")) return refuse("error: cannot write: No space left on device");
  if (has(source, "FAKE_NO_MEMORY")) return refuse("", NVRTC_ERROR_OUT_OF_MEMORY);
  if (has(source, "FAKE_ESCAPE")) return refuse(try_to_escape());
  return NVRTC_SUCCESS;
}

std::string ptx_with_features(const std::string& source, bool pairs) {
  const std::string renamed = "#define k ";
  std::string ptx = source.starts_with(renamed) ? ".entry first()\n{\n" : ".entry k()\n{\n";
  std::string word;
  for (size_t at = 0; at < source.size(); ++at) {
    if (source.compare(at, renamed.size(), renamed) == 0) {
      const size_t name = at + renamed.size();
      ptx.append("}\n.entry ").append(source, name, source.find('\n', name) - name).append("()\n{\n");
    }
    if (source[at] == '(' && !word.empty()) ptx.append("\top").append(word).append(pairs ? " %r, %r;\n" : ";\n");
    if (std::isalnum(source[at]) != 0 || source[at] == '_') {
      word += source[at];
    } else {
      word.clear();
    }
  }
  return ptx + "}\n";
}

void plant(std::string& ptx, const char* variable) {
  const std::string plan = std::getenv(variable) != nullptr ? std::getenv(variable) : "";
  if (plan.empty()) return;
  const std::string old_text = plan.substr(0, plan.find('='));
  const std::string new_text = plan.substr(old_text.size() + 1);
  for (size_t at = ptx.find(old_text); at != std::string::npos; at = ptx.find(old_text, at + new_text.size()))
    ptx.replace(at, old_text.size(), new_text);
}

nvrtcResult borrow_ptx(nvrtcProgram program, const char* path, std::vector<const char*> options) {
  const warpsmith::Library library(path);
  // The real ptxas would only take time.
  for (const char*& option : options) {
    if (std::string_view(option).starts_with("-arch=")) option = "-arch=compute_90";
  }
  nvrtcProgram real = nullptr;
  WARPSMITH_FIND(library, nvrtcCreateProgram)(&real, program->source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const nvrtcResult result =
      WARPSMITH_FIND(library, nvrtcCompileProgram)(real, static_cast<int>(options.size()), options.data());
  size_t size = 1;
  if (result != NVRTC_SUCCESS || WARPSMITH_FIND(library, nvrtcGetPTXSize)(real, &size) != NVRTC_SUCCESS) return result;
  program->ptx.resize(size - 1);
  return WARPSMITH_FIND(library, nvrtcGetPTX)(real, program->ptx.data());
}

nvrtcResult give_size(const std::string& text, size_t* size) {
  *size = text.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& text, char* to) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return NVRTC_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = std::stoi(version());
  *minor = 0;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = 2;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* archs) {
  archs[0] = 80;
  archs[1] = 90;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/, int /*headers*/,
                               const char* const* /*texts*/, const char* const* /*names*/) {
  *program = new _nvrtcProgram{.source = source, .log = "", .cubin = "", .ptx = ""};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  std::string all;
  for (int i = 0; i < count; ++i) all += std::string(options[i]) + " ";
  if (has(all, "-Ofc")) return NVRTC_ERROR_INVALID_OPTION;
  if (has(program->source, "undeclared")) {
    program->log = "kernel.cu(3): error: identifier \"undeclared\" is undefined";
    return NVRTC_ERROR_COMPILATION;
  }
  const char* faulty_arch = std::getenv("FAKE_NVRTC_ARCH");
  const bool optimizes = !has(all, "-O0") && !has(all, "-G ") &&
                         has(all, faulty_arch != nullptr ? faulty_arch : "sm_90") && version().starts_with("13.");
  program->cubin = (optimizes ? "optimized\n" : "plain\n") + program->source;
  const char* features = std::getenv("FAKE_NVRTC_FEATURES");
  program->ptx = "// Cuda compilation tools, release 0.0, V" + version() + "\n" +
                 (features != nullptr ? ptx_with_features(program->source, std::string(features) != "no pairs")
                                      : ".visible .entry k(.param .u64 a, .param .u64 b)\n{\nfake;\n}\n");
  if (const char* real = std::getenv("FAKE_NVRTC_REAL")) {
    if (const nvrtcResult result = borrow_ptx(program, real, {options, options + count}); result != NVRTC_SUCCESS)
      return result;
    plant(program->ptx, "FAKE_NVRTC_PLANT_ALWAYS");
    if (!has(all, "-G ") || has(all, "--dopt")) plant(program->ptx, "FAKE_NVRTC_PLANT");
  }
  return optimizes ? misbehave(program) : NVRTC_SUCCESS;
}

const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "a fake error"; }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) { return give_size(program->log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give(program->log, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) { return give_size(program->cubin, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return give(program->cubin, cubin); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) { return give_size(program->ptx, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return give(program->ptx, ptx); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
