#include "harness/check/publish.hpp"

#include <regex>

#include "harness/check/source_file.hpp"
#include "harness/check/source_tokens.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/targets/host.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/confirm.hpp"
#include "harness/triage/investigate.hpp"

namespace warpsmith {
namespace {

constexpr double kCuttingSeconds = 120;
/// A number of so many digits, such as the size of a tile, is no secret.
constexpr size_t kLongestPlainNumber = 5;
constexpr std::string_view kKeptLine = "warpsmith_kept_line ";

/// Whole lines of one file: of the user's own, or one declaration of a header.
struct Piece {
  std::string file;
  std::string text{};
  bool from_header = false;
  bool can_go = false;
};
using Pieces = std::vector<Piece>;

/// `text` has `#line` directives or a preprocessor's line markers. The first names the user's own file.
Pieces pieces_of(const std::string& text) {
  static const std::regex marker(R"re(#(?:line)? \d+ "([^"]*)"[ \d]*)re");
  Pieces pieces;
  std::string own;
  std::string file;
  std::vector<bool> open_braces;  ///< True for those of a namespace.
  bool starts = true;
  for (const std::string& line : split(text, '\n')) {
    if (std::smatch match; line.starts_with('#') && line.size() < 1000 && std::regex_match(line, match, marker)) {
      file = match[1];
      if (own.empty() && file != "source.cpp" && !file.starts_with('<')) own = file;
      continue;
    }
    if (trim(line).empty()) continue;
    const std::vector<std::string_view> tokens = source_tokens(line);
    const bool from_header = file != own && !own.empty();
    if (pieces.empty() || pieces.back().file != file || (starts && from_header))
      pieces.push_back({file, "", from_header, from_header && starts});
    Piece& piece = pieces.back();
    piece.text += line + "\n";
    for (const std::string_view token : tokens) {
      const bool outside = std::ranges::count(open_braces, false) == 0;
      if (token == "{") open_braces.push_back(outside && has_word(piece.text, "namespace"));
      if (token == "}" && !open_braces.empty()) open_braces.pop_back();
    }
    const bool ends = !tokens.empty() && (tokens[0] == "#" || contains(";{}", tokens.back()));
    starts = ends && std::ranges::count(open_braces, false) == 0;
  }
  return pieces;
}

std::string text_of(const Pieces& pieces) {
  std::string text;
  const std::string* file = nullptr;
  // The first directive names the user's own file.
  if (const auto own = std::ranges::find(pieces, false, &Piece::from_header); own != pieces.end() && !own->file.empty())
    text = line_directive(*(file = &own->file), 1);
  for (const Piece& piece : pieces) {
    if (file != nullptr && *file != piece.file) text += line_directive(*(file = &piece.file), 1);
    text += piece.text;
  }
  return text;
}

/// With the user's macros expanded, and without comments. The headers of the system and the toolkit stay includes.
std::optional<Pieces> preprocessed(const Lab& lab, const std::string& source) {
  std::string text;
  std::vector<std::string> kept;
  for (const std::string& line : split(source, '\n')) {
    const std::vector<std::string_view> tokens = source_tokens(line);
    const bool stays = tokens.size() > 2 && tokens[0] == "#" && tokens[1] == "include";
    if (stays) kept.emplace_back(tokens[0].begin(), tokens.back().end());
    text += (stays ? fmt::format("{}{};", kKeptLine, kept.size() - 1) : line) + "\n";
  }
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "source.cpp", text);
  std::vector<std::string> argv = preprocessor_flags(lab.flags());
  argv.insert(argv.begin(), {usual_host_compiler(), "-E", "-w", "-undef", "-D__CUDACC__",
                             fmt::format("-D__CUDA_ARCH__={}0", lab.arch().number), "source.cpp"});
  const Exit exit = lab.sandbox().run({.arguments = tool(argv), .scratch = scratch.path()});
  if (!exit.ok()) return std::nullopt;
  text = exit.output;
  for (size_t n = 0; n < kept.size(); ++n) text = replace_all(text, fmt::format("{}{};", kKeptLine, n), kept[n]);
  return pieces_of(text);
}

class Cutter {
 public:
  Cutter(const Lab& lab, Sample sample)
      : lab_(lab),
        sample_(std::move(sample)),
        level_(lab.compiler().level(sample_.failure.level)),
        can_show_(is_compile_time(sample_.failure.kind) ||
                  (lab.target().name() == sample_.setup.target && lab.can().runs_kernels)) {}

  Sample run() {
    const std::vector<std::string> files = sample_.subject.files();
    can_show_ = can_show_ && still_shows(lab_, sample_.subject);
    if (!can_show_) cubin_ = cubin_of(lab_, sample_.subject);
    if (!can_show_ && cubin_.empty()) return sample_;
    if (sample_.subject.from_user() && !sample_.subject.is_ptx()) {
      for (size_t i = 0; i < files.size(); ++i) cut_file(i);
    }
    drop_flags();
    if (sample_.subject.files() == files && lab_.flags() == sample_.setup.flags) return sample_;
    sample_.setup.flags = lab_.flags();
    sample_.options = lab_.options(sample_.subject, level_);
    // What the tools have printed may quote what is gone.
    sample_.log =
        can_show_ && is_compile_time(sample_.failure.kind) ? lab_.run(sample_.subject, level_, trial()).log : "";
    add_listings(lab_, sample_, OtherToolkits::find(lab_));
    return sample_;
  }

 private:
  [[nodiscard]] Trial trial() const {
    return {.queue = Queue::Triage, .run = {.enabled = !is_compile_time(sample_.failure.kind)}};
  }

  [[nodiscard]] std::string cubin_of(const Lab& lab, const Case& subject) const {
    return lab.build(make_unit({&subject}), level_, trial()).code.cubin;
  }

  [[nodiscard]] bool still_shows(const Lab& lab, const Case& subject) const {
    if (!can_show_) return cubin_of(lab, subject) == cubin_;
    bool shown = false;
    for (unsigned tries = sample_.tries_needed(); tries > 0 && !shown; --tries)
      shown = shows(sample_.failure, subject, lab.run(subject, level_, trial()));
    // A cut may have changed what the source means. With no level that is right, it must give the same wrong words.
    const auto good = std::ranges::find_if(sample_.blame.levels, [](const Row& row) { return row.cell.ok(); });
    if (!shown || good != sample_.blame.levels.end())
      return shown && try_cell(lab, subject, lab.compiler().level(good->name), trial(), 1).ok();
    return std::ranges::equal(lab.run(subject, level_, trial()).outputs, sample_.actual, {}, &RunOutput::buffers,
                              &RunOutput::buffers);
  }

  bool take(size_t file, const Pieces& pieces) {
    Case subject = sample_.subject;
    std::vector<std::string> files = subject.files();
    files[file] = text_of(pieces);
    subject.set_files(std::move(files));
    const bool works = still_shows(lab_, subject);
    if (works) sample_.subject = std::move(subject);
    return works;
  }

  void cut_file(size_t file) {
    std::optional<Pieces> pieces = preprocessed(lab_, sample_.subject.files()[file]);
    if (!pieces || !take(file, *pieces)) return;
    // From the end, since a declaration is needed by later ones.
    for (size_t step = std::bit_ceil(pieces->size()); step > 0; step /= 2) {
      for (size_t end = pieces->size(); end > 0 && clock_.seconds() < kCuttingSeconds; end -= std::min(end, step)) {
        Pieces fewer;
        for (size_t i = 0; i < pieces->size(); ++i) {
          if (i >= end || i + step < end || !(*pieces)[i].can_go) fewer.push_back((*pieces)[i]);
        }
        if (fewer.size() != pieces->size() && take(file, fewer)) pieces = std::move(fewer);
      }
    }
  }

  void drop_flags() {
    // An option and its value may be two words.
    for (const std::ptrdiff_t words : {2, 1}) {
      for (auto end = std::ssize(lab_.flags()); end >= words; --end) {
        std::vector<std::string> fewer = lab_.flags();
        if (end > std::ssize(fewer) || !fewer[end - words].starts_with('-') ||
            (words == 2 && fewer[end - 1].starts_with('-')))
          continue;
        fewer.erase(fewer.begin() + end - words, fewer.begin() + end);
        // Only the preprocessor's flags are sure to mean the same to the compiler that has the bug.
        if (!can_show_ && preprocessor_flags(fewer) == preprocessor_flags(lab_.flags()) &&
            !contains(lab_.flags()[end - 1], "/"))
          continue;
        if (const Lab other = lab_.with_flags(fewer); still_shows(other, sample_.subject)) lab_ = other;
      }
    }
  }

  Lab lab_;
  Sample sample_;
  const Level& level_;
  bool can_show_;
  std::string cubin_;
  Stopwatch clock_;
};

bool is_plain_number(std::string_view text) {
  return text.size() <= kLongestPlainNumber && text.find_first_not_of("0123456789.fu") == std::string_view::npos;
}

}  // namespace

Sample with_only_what_it_needs(const Lab& lab, Sample sample) { return Cutter(lab, std::move(sample)).run(); }

Sample without_unread_flags(Sample sample) {
  const std::string source = fmt::to_string(fmt::join(sample.subject.files(), "\n"));
  auto is_unread = [&](const std::string& flag) {
    if (flag.starts_with("-I")) return !sample.subject.from_user() || !contains(source, "include");
    return flag.starts_with("-D") && !contains(source, "include") &&
           !has_word(source, flag.substr(2, flag.find('=') - 2));
  };
  for (const std::string& flag : std::vector(sample.setup.flags)) {
    if (flag.size() > 2 && is_unread(flag)) std::erase(sample.setup.flags, flag), std::erase(sample.options, flag);
  }
  return sample;
}

std::vector<std::string> private_parts(const Sample& cut, const Sample& stored) {
  std::vector<std::string> parts;
  for (const std::string& flag : preprocessor_flags(cut.setup.flags)) {
    if (flag.starts_with("-I") ||
        (contains(flag, "=") && flag.starts_with("-D") && !is_plain_number(flag.substr(flag.find('=') + 1))))
      parts.push_back("the flag " + flag);
  }
  for (const std::string& flag : cut.setup.flags) {
    if (contains(flag, "/") && !flag.starts_with("-I") && !flag.starts_with("-D")) parts.push_back("the flag " + flag);
  }
  if (const auto* program = std::get_if<UserProgram>(&cut.subject.origin)) {
    if (!program->arguments.empty()) parts.push_back("the arguments " + shell_command(program->arguments));
    for (const auto& [path, contents] : program->data)
      parts.push_back(fmt::format("the data file {}, of {}", path, counted(contents.size(), "byte")));
  }
  if (has_users_kernel(cut.subject.source))
    parts.emplace_back("the kernel, which is made from PTX in a corpus of yours");
  if (!cut.subject.from_user()) return parts;
  // A word that the user's own files lack has come from a macro.
  std::set<std::string, std::less<>> own_words;
  for (const std::string& file : stored.subject.files()) {
    for (const Piece& piece : pieces_of(file)) {
      for (const std::string_view token :
           piece.from_header ? std::vector<std::string_view>{} : source_tokens(piece.text))
        own_words.emplace(token);
    }
  }
  auto is_foreign = [&](std::string_view token) {
    return token.size() > 1 && !is_plain_number(token) && !own_words.contains(token);
  };
  for (const std::string& file : cut.subject.files()) {
    for (const Piece& piece : pieces_of(file)) {
      const bool is_expanded = std::ranges::any_of(source_tokens(piece.text), is_foreign);
      for (const std::string& line : split(piece.text, '\n')) {
        const bool says_nothing = line.empty() || line.starts_with("#include <");
        if (!says_nothing &&
            (piece.from_header || (is_expanded && std::ranges::any_of(source_tokens(line), is_foreign))))
          parts.push_back(fmt::format("from {}: {}", piece.from_header ? piece.file : "a macro", trim(line)));
      }
    }
  }
  return parts;
}

}  // namespace warpsmith
