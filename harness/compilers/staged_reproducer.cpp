#include "harness/compilers/staged_reproducer.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/build_folder.hpp"
#include "harness/compilers/pipeline.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/reproducer_parts.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/model/whole_program.hpp"

namespace warpsmith {
namespace {

using namespace reproducer;

constexpr const char* kCubin = "kernel.cubin";

class Steps {
 public:
  Steps(const Compiler& compiler, const Sample& sample, const FrontEndScript& front_end)
      : sample_(sample),
        front_end_(front_end),
        request_{.needs = sample.subject.needs,
                 .level = compiler.level_for(sample.subject, compiler.level(sample.failure.level)),
                 .arch = sample.subject.is_ptx() ? sample.setup.arch.for_ptx(sample.subject.source) : sample.setup.arch,
                 .minimal = sample.subject.minimal,
                 .flags = sample.setup.flags} {
    const Route route = request_.level.route;
    if (sample.subject.is<UserProgram>()) {
      whole_program();
    } else if (sample.subject.is_ptx()) {
      assemble(input(kPtxFile, sample.subject.source), kCubin);
      if (route != Route::Driver && sample.setup.ptxas.empty()) or_with_nvrtc();
    } else if (request_.level.links()) {
      link();
    } else if (route != Route::RawPtx) {
      compile(input("kernel.cu", sample.subject.source), "kernel");
    } else if (sample.listings.contains(kPtxFile)) {
      assemble(input(kPtxFile, sample.listings.at(kPtxFile)), kCubin);
      if (compiler.info().holds_ptxas && sample.setup.ptxas.empty()) or_with_nvrtc();
    } else {
      translate(Product::Ptx, input("kernel.cu", sample.subject.source), kPtxFile);
    }
  }

  FileSet files;
  std::vector<std::string> inputs;
  std::set<std::string> tools;
  Json data = Json::object();

  std::vector<std::string> in_script;
  std::vector<std::string> in_report;

 private:
  std::string input(const std::string& name, const std::string& text) {
    files[name] = text;
    return inputs.emplace_back(name);
  }

  void attach(const std::string& helper) { files[helper] = templates().fill(helper); }

  void add(const std::string& tool, const std::string& runs, const std::string& shown,
           const std::vector<std::string>& arguments) {
    tools.insert(tool);
    if (tool == "nvrtc" || tool == "jit" || tool == "link") attach(tool + ".cpp");
    in_script.push_back(runs + " " + shell_command(arguments));
    in_report.push_back(shown + " " + shell_command(arguments));
  }

  void translate(Product product, const std::string& from, const std::string& to) {
    BuildRequest request = request_;
    request.product = product;
    add(front_end_.tool, "front_end", front_end_.program, front_end_.arguments(request, from, to));
  }

  void assemble(const std::string& from, const std::string& to) {
    const bool by_driver = request_.level.route == Route::Driver;
    std::vector<std::string> words = by_driver ? tuning_options(request_) : ptxas_options(request_);
    if (by_driver) {
      words.insert(words.begin(), {from, to});
      return add("jit", "limited ./jit", "./jit", words);
    }
    words.insert(words.end(), {from, "-o", to});
    add("ptxas", "limited \"$ptxas\"", "ptxas", words);
  }

  /// Some versions of NVRTC come without a ptxas.
  void or_with_nvrtc() {
    data["nvrtc_step"] = shell_command(front_end_.arguments(for_own_back_end(request_), kPtxFile, kCubin));
    data["ptxas_step"] = std::exchange(in_script.back(), "assemble");
    tools = {"either"};
    attach("nvrtc.cpp");
  }

  void compile(const std::string& source, const std::string& stem) {
    if (front_end_.makes_cubins && sample_.setup.ptxas.empty() && request_.level.route != Route::Driver)
      return translate(Product::Cubin, source, stem + ".cubin");
    translate(Product::Ptx, source, stem + ".ptx");
    assemble(stem + ".ptx", stem + ".cubin");
  }

  void whole_program() {
    const std::vector<std::string> sources = sample_.subject.files();
    const std::vector<std::string> names = source_names(sources.size());
    for (size_t i = 0; i < sources.size(); ++i) input(names[i], sources[i]);
    request_.product = Product::Program;
    std::vector<std::string> words = front_end_.arguments(request_, names[0], kExecutable);
    words.insert(std::ranges::find(words, names[0]) + 1, names.begin() + 1, names.end());
    add(front_end_.tool, "front_end", front_end_.program, words);
  }

  void link() {
    const bool late = request_.level.route == Route::LinkTime;
    std::vector<std::string> words = linker_options(request_);
    words.insert(words.begin(), kCubin);
    const std::vector<std::string> sources = linked_sources(make_unit({&sample_.subject}));
    for (size_t i = 0; i < sources.size(); ++i) {
      const std::string source = input(part_file(i), sources[i]);
      const std::string stem = fs::path(source).stem();
      words.push_back(stem + (late ? ".ltoir" : ".cubin"));
      late ? translate(Product::LinkTimeIr, source, words.back()) : compile(source, stem);
    }
    add("link", "with_library \"$linker\" ./link", "./link", words);
  }

  const Sample& sample_;
  const FrontEndScript& front_end_;
  BuildRequest request_;
};

}  // namespace

Reproducer staged_reproducer(const Compiler& compiler, const Sample& sample, const std::string& title,
                             const FrontEndScript& front_end) {
  Steps steps(compiler, sample, front_end);
  const bool runs = !is_compile_time(sample.failure.kind);
  const bool whole = sample.subject.is<UserProgram>();
  const UserProgram program = whole ? std::get<UserProgram>(sample.subject.origin) : UserProgram{};
  std::vector<std::string> run_words = program.arguments;
  run_words.insert(run_words.begin(), fmt::format("./{}", kExecutable));
  const std::string run_line =
      (compiler.level(sample.failure.level).route == Route::Driver ? std::string(kForceJit) + " " : "") +
      shell_command(run_words);
  std::vector<std::string> times;
  for (const auto& [pattern, instead] : kPrintedTimes)
    times.insert(times.end(), {"-e", fmt::format("s#{}#{}#g", pattern, instead)});
  Json data = data_of(sample, title);
  data.update(steps.data);
  data.update({{"tools", steps.tools},
               {"unsafe_options", nvcc_would_evaluate(sample.setup.flags)},
               {"inputs", shell_command(steps.inputs)},
               {"steps", fmt::to_string(fmt::join(steps.in_script, " &&\n    "))},
               {"seconds", sample.failure.kind == Kind::CompilerHang ? kHangSeconds : 120},
               {"whole_program", whole},
               {"run", run_line},
               {"data_folder", program.data.empty() ? Json(false) : Json(kDataFolder)},
               {"times", shell_command(times)},
               {"refused", sample.failure.kind == Kind::LoadFailure ? Json(fmt::format("{:?}", sample.failure.detail))
                                                                    : Json(false)}});
  steps.files["repro.sh"] = templates().fill("steps.sh", data);
  if (runs && whole) {
    const std::vector<std::string>& expected = sample.subject.expected.at(0).buffers;
    steps.files[kExpectedText] = expected.at(0) + expected.at(1);
    for (const auto& [path, contents] : program.data) steps.files[fs::path(kDataFolder) / path] = contents;
    if (!program.data.empty()) steps.in_report.push_back(fmt::format("cp -R {}/. .", kDataFolder));
    steps.in_report.push_back(run_line);
  } else if (runs) {
    steps.files["run.cpp"] = templates().fill("run.cpp", data);
    steps.in_report.emplace_back("./run");
  }
  const bool from_ptx = steps.inputs[0] == kPtxFile;
  const bool has_helpers =
      !whole && std::ranges::any_of(steps.in_report, [](const std::string& line) { return line.starts_with("./"); });
  return {
      .files = std::move(steps.files),
      .tool = from_ptx ? "ptxas" : compiler.info().title,
      .lead = fmt::format("{}`repro.sh` takes these steps{}:",
                          from_ptx && !sample.subject.is_ptx()
                              ? "`kernel.ptx` is this source, hardly optimized and with its small functions inlined. "
                              : "",
                          has_helpers ? ", and builds each `./name` from the attached `name.cpp`" : ""),
      .command = fmt::to_string(fmt::join(steps.in_report, "\n"))};
}

}  // namespace warpsmith
