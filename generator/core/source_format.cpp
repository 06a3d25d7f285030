#include "generator/core/source_format.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "generator/core/text.hpp"

namespace warpsmith {
namespace {

std::string join_cuda(std::span<const Member> members) {
  // Headers must be read outside the namespaces. Their guards make nothing of the same lines inside.
  std::set<std::string> includes;
  std::string text;
  for (const Member& one : members) {
    for (const std::string& line : split(leading_includes(one.source), '\n')) includes.insert(line + "\n");
    text += fmt::format("#define {0} {1}\nnamespace case{2} {{\n{3}}}\n#undef {0}\n\n", one.kernel,
                        member_kernel(one.index), one.index, one.source);
  }
  return fmt::format("{}{}", fmt::join(includes, ""), text);
}

/// Functions of NVIDIA's libraries are shared, and belong to no member.
bool owns_in_cuda(std::string_view function, std::optional<size_t> index) {
  const std::string scope = index ? fmt::format("case{}", *index) : "";
  return function.starts_with("_Z") && contains(function, "func") &&
         (!index || contains(function, fmt::format("{}{}", scope.size(), scope)));
}

std::string copy_in_cuda(bool planted) {
  return fmt::format(
      "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {{\n"
      "  unsigned t = threadIdx.x;\n  out[t] = in[t]{};\n}}\n",
      planted ? " ^ (t == 7)" : "");
}

std::string join_ptx(std::span<const Member> members) {
  auto in_name = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_$%.", {&c, 1}); };
  // The latest version and target cover the others. Of two numbers, the longer is the greater.
  std::array<std::pair<size_t, std::string_view>, 2> header;
  std::string text;
  for (const Member& one : members) {
    for (size_t i = 0; const char* directive : {".version", ".target"}) {
      const std::string_view line = one.source.substr(one.source.find(directive));
      header.at(i) = std::max(header.at(i), {line.find('\n'), line.substr(0, line.find('\n'))});
      ++i;
    }
    const size_t end = one.source.find('\n', one.source.find(".address_size"));
    const std::string kernel = member_kernel(one.index);
    size_t copied = end;
    for (size_t at = end; (at = one.source.find(one.kernel, at + 1)) != std::string_view::npos;) {
      const char next = one.source[at + one.kernel.size()];
      if (in_name(one.source[at - 1]) || (in_name(next) && next != '_')) continue;
      text.append(one.source.substr(copied, at - copied)).append(kernel);
      copied = at + one.kernel.size();
    }
    text.append(one.source.substr(copied));
  }
  return fmt::format("{}\n{}\n.address_size 64{}", header[0].second, header[1].second, text);
}

bool owns_in_ptx(std::string_view function, std::optional<size_t> index) {
  return !index || contains(function, member_kernel(*index) + "_");
}

std::string copy_in_ptx(bool planted) {
  return fmt::format(R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry k(.param .u64 in, .param .u64 out) {{
  .reg .b32 %r<2>;
  .reg .b64 %a;
  .reg .pred %p;
  mov.u32 %r0, %tid.x;
  ld.param.u64 %a, [in];
  mad.wide.u32 %a, %r0, 4, %a;
  ld.global.u32 %r1, [%a];
  setp.eq.u32 %p, %r0, {};
  @%p xor.b32 %r1, %r1, 1;
  ld.param.u64 %a, [out];
  mad.wide.u32 %a, %r0, 4, %a;
  st.global.u32 [%a], %r1;
}}
)",
                     planted ? 7 : 32);
}

}  // namespace

const SourceFormat kCudaSource{"kernel.cu", "cuda", join_cuda, owns_in_cuda, copy_in_cuda};
const SourceFormat kPtxSource{"kernel.ptx", "text", join_ptx, owns_in_ptx, copy_in_ptx};

std::string_view leading_includes(std::string_view source) {
  size_t end = 0;
  while (source.substr(end).starts_with("#include")) end = std::min(source.find('\n', end), source.size() - 1) + 1;
  return source.substr(0, end);
}

}  // namespace warpsmith
