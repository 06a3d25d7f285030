#include "harness/bugs/bug_files.hpp"

#include "generator/program/text.hpp"
#include "harness/bugs/launch_files.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/notes.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/stored_json.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/support/demangle.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, traits, cures, anchor, fails_unoptimized, triggers, messages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, name, text, gives_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SuspectLines, file, right_with, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reduction, from_statements, to_statements, candidates, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, launch, argument, offset, expected, actual, wrong_words)

void to_json(Json& json, const Row& row) { json = {{"name", row.name}, {"result", row.cell.text()}}; }
void from_json(const Json& json, Row& row) { row = {json.at("name"), read_cell(json.at("result").get<std::string>())}; }

void to_json(Json& json, const Opinion& opinion) {
  json = {{"name", opinion.tool}, {"result", scrub(opinion.row().text)}};
  if (opinion.spoiled) json["spoiled"] = true;
}
void from_json(const Json& json, Opinion& opinion) {
  opinion = read_opinion({json.at("name"), json.at("result")});
  opinion.spoiled = json.value("spoiled", false);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blame, ptx, lowest_level, levels, toolkits, first_bad, first_fixed, architectures,
                                   nvcc, workarounds, pass, pass_number, ir_command, header, samples_fail_with, suspect)

void to_json(Json& json, const Setup& setup) {
  json = {{"warpsmith", setup.warpsmith},
          {"toolkit", setup.toolkit},
          {"target", setup.target},
          {"arch", setup.arch.number},
          {"arch_name", setup.arch.name()},
          {"gpu", setup.gpu},
          {"driver", setup.driver},
          {"compiler", setup.compiler},
          {"compiler_version", setup.compiler_version},
          {"flags", setup.flags},
          {"ptxas", setup.ptxas}};
}

void from_json(const Json& json, Setup& setup) {
  setup = {json.at("warpsmith"),
           json.at("toolkit"),
           json.at("target"),
           {json.at("arch")},
           json.at("gpu"),
           json.at("driver"),
           json.value("compiler", kDefaultCompiler),
           json.value("compiler_version", ""),
           json.value("flags", std::vector<std::string>{}),
           json.value("ptxas", "")};
  check_flags(setup.flags);
  // These choose a program to run, so they must not be paths.
  if (!setup.ptxas.empty() && !is_version(setup.ptxas)) throw UsageError("its ptxas is no version");
  if (json.value("arch_name", setup.arch.name()) != setup.arch.name())
    setup.arch = parse_arch(json.at("arch_name").get<std::string>());
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr std::string_view kSamplesFolder = "samples";

/// The oldest format that says all about it, so that a script which knows only that one goes on working.
unsigned format_for(const Sample& s) {
  const Setup& v = s.setup;
  const bool plain = v.compiler == kDefaultCompiler && v.flags.empty() && v.ptxas.empty() && v.arch.suffix == 0 &&
                     s.failure.kind != Kind::LoadFailure &&
                     compiler_of(s).level(s.failure.level).route == Route::Direct;
  const Case& c = s.subject;
  const bool simple = !c.whole_program && !c.must_link && std::ranges::all_of(c.launches, [](const Launch& launch) {
    return launch.blocks() == launch.shape.grid;
  }) && std::ranges::all_of(c.expected, [](const ExpectedOutput& e) { return e.open.empty(); });
  if (s.blame.stage == Stage::Header) return kFindingFormat;
  return plain && simple ? 1 : 2;
}

Json summary_json(const Bug& bug) {
  const Sample& s = bug.report;
  Json blame = s.blame;
  blame["stage"] = stage_of(s);
  return {{"format", format_for(s)},
          {"id", bug.id},
          {"title", title_of(bug)},
          {"own_title", bug.title},
          {"public_report", bug.public_report},
          {"kind", name_of(s.failure.kind)},
          {"level", s.failure.level},
          {"detail", scrub(s.failure.detail)},
          {"kernel", s.subject.kernel},
          {"whole_program", s.subject.whole_program},
          {"must_link", s.subject.must_link},
          {"caveat", s.caveat()},
          {"source_options", flags_for(s.subject.needs, s.subject.minimal)},
          {"options", s.options},
          {"versions", s.setup},
          {"emulated", s.emulated()},
          {"mismatch", s.mismatch ? Json(*s.mismatch) : Json()},
          {"explanations", s.explanations},
          {"leads", s.leads},
          {"compile_limit", s.compile_limit},
          {"reproduced", s.reproduced},
          {"tries", s.tries},
          {"reliability", reliability_of(s)},
          {"suspect_reference", s.suspect_reference},
          {"needs_unit", s.needs_unit},
          {"signature", bug.signature},
          {"reduction", s.reduction},
          {"blame", blame},
          {"evidence", s.evidence},
          {"standalone", scrub(text_of(s.verification))},
          {"known", bug.known},
          {"known_as", bug.known_as},
          {"count", bug.tally.count},
          {"repeat_seconds", bug.tally.repeat_seconds}};
}

/// Adds the members that earlier releases did not write.
void complete(Json& json) {
  for (const char* text : {"ptx", "pass", "ir_command", "header"}) json.at("blame").emplace(text, "");
  json.at("blame").emplace("pass_number", 0);
  json.at("blame").emplace("samples_fail_with", Json::array());
  json.at("blame").emplace("suspect", SuspectLines{});
  json.at("signature").emplace("messages", Json::array());
  for (const char* text : {"own_title", "public_report", "known_as"}) json.emplace(text, "");
  json.emplace("compile_limit", Sample{}.compile_limit);
}

void read_summary(Json json, Bug& bug) {
  if (const unsigned format = json.at("format"); format == 0 || format > kFindingFormat) {
    throw UsageError(
        fmt::format("this warpsmith reads finding formats up to {}, not {}; use a newer one", kFindingFormat, format));
  }
  complete(json);
  Sample& s = bug.report;
  auto get = [&](const char* key, auto& member) { json.at(key).get_to(member); };
  const auto kind = find_named<Kind>(kKindNames, json.at("kind").get<std::string>());
  if (!kind) throw UsageError("its kind is unknown");
  bug.id = name_from(json.at("id"), "_-.");
  get("versions", s.setup);
  s.failure = {*kind, compiler_of(s).level(json.at("level").get<std::string>()).name, json.at("detail")};
  s.subject.kernel = name_from(json.at("kernel"), "_$", kMaxSymbolBytes);
  s.subject.whole_program = json.value("whole_program", false);
  s.subject.must_link = json.value("must_link", false);
  if (!json.at("mismatch").is_null()) s.mismatch = json.at("mismatch").get<Mismatch>();
  read_needs(json.at("source_options").get<std::vector<std::string>>(), s.subject);
  get("options", s.options);
  get("compile_limit", s.compile_limit);
  get("reproduced", s.reproduced);
  get("tries", s.tries);
  get("suspect_reference", s.suspect_reference);
  get("needs_unit", s.needs_unit);
  s.subject.generated = s.needs_unit;
  get("reduction", s.reduction);
  get("blame", s.blame);
  read_stage(json.at("blame").at("stage").get<std::string>(), s);
  get("evidence", s.evidence);
  s.verification = read_verification(json.at("standalone").get<std::string>());
  get("signature", bug.signature);
  get("known", bug.known);
  get("known_as", bug.known_as);
  get("own_title", bug.title);
  get("public_report", bug.public_report);
  get("count", bug.tally.count);
  get("repeat_seconds", bug.tally.repeat_seconds);
}

}  // namespace

bool is_listing(const fs::path& name) {
  return !name.has_parent_path() &&
         (name == kPtxFile || name == kIrFile ||
          (name.extension() == ".sass" && (name.string().starts_with("good-") || name.string().starts_with("bad-"))));
}

FileSet bug_files(const Bug& bug) {
  const Sample& s = bug.report;
  FileSet files = launch_files(s);
  files.insert(s.original.begin(), s.original.end());
  files.insert(s.listings.begin(), s.listings.end());
  for (const auto& [name, program] : bug.samples) files[fs::path(kSamplesFolder) / name] = program;
  files["finding.json"] = dump(summary_json(bug));
  files[compiler_of(s).info().source_file()] = s.subject.source;
  for (size_t i = 0; s.subject.foreign() && i < s.subject.parts.size(); ++i) files[part_file(i)] = s.subject.parts[i];
  files["log.txt"] = clean_text(scrub(s.log));
  if (s.subject.program) files[kProgramFile] = to_text(*s.subject.program);
  return files;
}

Bug load_bug(const fs::path& folder) {
  if (!fs::exists(folder / "finding.json")) {
    throw UsageError(folder.string() +
                     " is no finding: it has no finding.json; give one of the folders in a campaign's crashes/");
  }
  Bug bug;
  Sample& s = bug.report;
  Json json;
  try {
    json = read_json(folder / "finding.json");
    read_summary(json, bug);
    s.explanations = json.value("explanations", s.explanations);
    s.leads = json.value("leads", s.leads);
    read_launch_files(folder, s);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("the finding in {} is damaged: {}", folder.string(), printable(error.what())));
  }
  const std::string source_file = compiler_of(s).info().source_file();
  s.subject.source = read_file(folder / source_file);
  s.log = read_file(folder / "log.txt");
  if (fs::exists(folder / kProgramFile)) s.subject.program = load_program(folder / kProgramFile).program;
  for (size_t i = 0; !s.subject.program && i < kMaxParts && fs::exists(folder / part_file(i)); ++i)
    s.subject.parts.push_back(read_file(folder / part_file(i)));
  if (s.subject.foreign() && s.subject.parts.size() == 1) s.subject.parts.clear();
  if (!json.contains("explanations")) s.explanations = explanations_of(s.subject, s.actual);
  if (!json.contains("leads")) s.leads = leads_of(s.subject, s.actual);
  for (const fs::path& file : matching_paths(folder / kSamplesFolder, "*.wsp"))
    bug.samples[file.filename()] = read_file(file);
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (!entry.is_regular_file() || name == source_file) continue;
    if (name.stem() == "original" || name.string().starts_with("original-unit")) {
      s.original[name] = read_file(entry.path());
    } else if (is_listing(name)) {
      s.listings[name] = read_file(entry.path());
    }
  }
  bug.take_mark(read_mark(folder));
  add_note(folder, bug);
  return bug;
}

std::vector<fs::path> finding_folders(const fs::path& root) {
  if (!fs::is_directory(root)) throw UsageError(root.string() + " is no folder");
  if (fs::exists(root / "finding.json")) return {root};
  std::vector<fs::path> folders;
  for (auto entry = fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    const bool partial = entry->path().filename().string().starts_with(kPartialPrefix);
    const bool found = !partial && entry->is_directory() && fs::exists(entry->path() / "finding.json");
    if (found) folders.push_back(entry->path());
    if (found || partial || entry.depth() >= 3) entry.disable_recursion_pending();
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace warpsmith
