#include "harness/templates/templates.hpp"

#include <inja/inja.hpp>

namespace warpsmith {
namespace {

struct TemplateFile {
  std::string_view folder;
  std::string_view name;
  std::string_view text;
};

const std::initializer_list<TemplateFile> kFiles{
#include "template_files.inc"
};

}  // namespace

struct Templates::Parsed {
  inja::Environment environment;
  std::map<std::string, inja::Template> files;
};

Templates::Templates(std::string_view folder, const Functions& functions) : parsed_(std::make_shared<Parsed>()) {
  inja::Environment& environment = parsed_->environment;
  environment.set_trim_blocks(true);
  environment.set_lstrip_blocks(true);
  environment.set_search_included_templates_in_files(false);
  // The usual marks occur in Markdown and in shell code.
  environment.set_line_statement("%%");
  environment.set_comment("{##", "##}");
  for (const auto& [name, function] : functions)
    environment.add_callback(name, [function](inja::Arguments& arguments) { return function(arguments); });
  for (const TemplateFile& file : kFiles) {
    const std::string name(file.name);
    if (file.folder == folder) environment.include_template(name, parsed_->files[name] = environment.parse(file.text));
  }
}

std::string Templates::fill(const std::string& file, const Json& data) const {
  return parsed_->environment.render(parsed_->files.at(file), data);
}

}  // namespace warpsmith
