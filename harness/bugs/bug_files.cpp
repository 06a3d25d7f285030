#include "harness/bugs/bug_files.hpp"

#include "harness/bugs/launch_files.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/migration.hpp"
#include "harness/bugs/notes.hpp"
#include "harness/bugs/program_inputs.hpp"
#include "harness/bugs/record_json.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/stored_json.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/demangle.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/unicode.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {

namespace {

constexpr std::string_view kSamplesFolder = "samples";

Json summary_json(const Bug& bug) {
  const Sample& s = bug.report;
  Json blame = s.blame;
  blame["stage"] = stage_of(s);
  return {{"format", kFindingFormat},
          {"id", bug.id},
          {"title", title_of(bug)},
          {"own_title", bug.title},
          {"public_report", bug.public_report},
          {"kind", name_of(s.failure.kind)},
          {"level", s.failure.level},
          {"detail", scrub(s.failure.detail)},
          {"language", s.subject.language_name()},
          {"kernel", s.subject.kernel},
          {"whole_program", s.subject.is<UserProgram>()},
          {"must_link", s.subject.user().must_link},
          {"caveat", s.caveat()},
          {"source_options", flags_for(s.subject.needs, s.subject.minimal)},
          {"options", s.options},
          {"versions", s.setup},
          {"emulated", s.emulated()},
          {"mismatch", s.mismatch ? Json(*s.mismatch) : Json()},
          {"explanations", s.explanations},
          {"leads", s.partial_explanations},
          {"compile_limit", s.compile_limit},
          {"reproduced", s.reproduced},
          {"tries", s.tries},
          {"reliability", reliability_of(s)},
          {"suspect_reference", s.suspect_reference},
          {"needs_unit", s.needs_unit},
          {"in_ptx", s.in_ptx != nullptr},
          {"signature", bug.signature},
          {"own_signature", s.signature},
          {"other_samples", bug.evidence},
          {"reduction", s.reduction},
          {"blame", blame},
          {"evidence", s.opinions},
          {"standalone", scrub(text_of(s.verification))},
          {"known", bug.known},
          {"known_as", bug.known_as},
          {"count", bug.tally.count},
          {"repeat_seconds", bug.tally.repeat_seconds}};
}

void read_summary(Json json, Bug& bug) {
  if (const unsigned format = json.at("format"); format == 0 || format > kFindingFormat) {
    throw UsageError(
        fmt::format("this warpsmith reads finding formats up to {}, not {}; use a newer one", kFindingFormat, format));
  }
  if (json.at("format") < kFindingFormat) migrate_finding(json);

  Sample& s = bug.report;
  auto get = [&](const char* key, auto& member) { json.at(key).get_to(member); };

  bug.id = name_from(json.at("id"), "_-.");
  get("versions", s.setup);
  json.get_to(s.failure);
  s.failure.level = compiler_of(s).level(s.failure.level).name;
  s.subject.format = compiler_of(s).info().source;
  s.subject.kernel = name_from(json.at("kernel"), "_$", kMaxSymbolBytes);
  if (json.at("whole_program")) s.subject.origin = UserProgram{};
  get("must_link", s.subject.as_users().must_link);
  if (!json.at("mismatch").is_null()) s.mismatch = json.at("mismatch").get<Mismatch>();
  read_needs(json.at("source_options").get<std::vector<std::string>>(), s.subject);
  get("options", s.options);
  get("compile_limit", s.compile_limit);
  get("reproduced", s.reproduced);
  get("tries", s.tries);
  get("suspect_reference", s.suspect_reference);
  get("needs_unit", s.needs_unit);
  if (s.needs_unit) s.subject.origin = GeneratedUnit{&find_language(json.at("language").get<std::string>())};
  get("reduction", s.reduction);
  get("blame", s.blame);
  read_stage(json.at("blame").at("stage").get<std::string>(), s);
  get("evidence", s.opinions);
  s.verification = read_verification(json.at("standalone").get<std::string>());
  get("signature", bug.signature);
  get("own_signature", s.signature);
  get("other_samples", bug.evidence);
  get("known", bug.known);
  get("known_as", bug.known_as);
  get("own_title", bug.title);
  get("public_report", bug.public_report);
  get("count", bug.tally.count);
  get("repeat_seconds", bug.tally.repeat_seconds);
  if (json.at("format") < kFindingFormat) update_level_advice(s);
}

}  // namespace

bool is_listing(const fs::path& name) {
  return !name.has_parent_path() &&
         (name == kPtxFile || name == kIrFile ||
          (name.extension() == ".sass" && (name.string().starts_with("good-") || name.string().starts_with("bad-"))));
}

Bug ptx_form_of(const Bug& bug) {
  Bug form = make_bug(*bug.report.in_ptx);
  form.id = bug.id;
  form.public_report = bug.public_report;
  return form;
}

FileSet bug_files(const Bug& bug) {
  const Sample& s = bug.report;
  FileSet files = launch_files(s);
  files.insert(s.original.begin(), s.original.end());
  files.insert(s.listings.begin(), s.listings.end());
  for (const auto& [name, program] : bug.samples) files[fs::path(kSamplesFolder) / name] = program;
  Json summary = summary_json(bug);
  add_program_inputs(s.subject, summary, files);
  files["finding.json"] = dump(summary);
  files[std::string(s.subject.format->file)] = s.subject.source;
  for (size_t i = 0; i < s.subject.user().parts.size(); ++i) files[part_file(i)] = s.subject.user().parts[i];
  files["log.txt"] = clean_text(scrub(s.log));
  if (s.subject.program()) files[kProgramFile] = s.subject.program()->text();
  for (auto& [name, text] : s.in_ptx ? bug_files(ptx_form_of(bug)) : FileSet{})
    files[std::string(kPtxFolder) + name] = std::move(text);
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
    s.partial_explanations = json.value("leads", s.partial_explanations);
    read_launch_files(folder, s);
    read_program_inputs(folder, json, s.subject);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("the finding in {} is damaged: {}", folder.string(), printable(error.what())));
  }
  const std::string source_file = std::string(s.subject.format->file);
  s.subject.source = read_file(folder / source_file);
  s.log = read_file(folder / "log.txt");
  std::vector<std::string> parts;
  while (parts.size() < kMaxParts && fs::exists(folder / part_file(parts.size())))
    parts.push_back(read_file(folder / part_file(parts.size())));
  if (fs::exists(folder / kProgramFile)) {
    s.subject.origin = Generated{read_program(folder / kProgramFile)};
  } else if (auto* unit = std::get_if<GeneratedUnit>(&s.subject.origin)) {
    unit->parts = std::move(parts);
  } else if (parts.size() > 1) {
    s.subject.as_users().parts = std::move(parts);
  }
  if (!json.contains("explanations")) s.explanations = explanations_of(s.subject, s.actual);
  if (!json.contains("leads")) s.partial_explanations = partial_explanations_of(s.subject, s.actual);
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
  if (!s.subject.is_ptx() && json.value("in_ptx", false))
    s.in_ptx = std::make_shared<const Sample>(load_bug(folder / kPtxFolder).report);
  bug.take_mark(read_mark(folder));
  add_note(folder, bug);
  return bug;
}

std::vector<fs::path> finding_folders(const fs::path& root) {
  if (!fs::is_directory(root)) throw UsageError(root.string() + " is no folder");
  if (fs::exists(root / "finding.json")) return {root};
  // Its nights have copies of the same bugs.
  if (fs::exists(root / "history.db") && fs::is_directory(root / "crashes")) return finding_folders(root / "crashes");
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
