// The records of a finding as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/bugs/spelling.hpp"
#include "harness/compilers/toolkit.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/model/evidence.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {

using Json = nlohmann::json;

inline void to_json(Json& json, const Trigger& trigger) { json = trigger.text(); }
inline void from_json(const Json& json, Trigger& trigger) { trigger = Trigger::from_text(json); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, traits, cures, anchor, fails_unoptimized, triggers, messages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, name, text, gives_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SuspectLines, file, right_with, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reduction, from_statements, to_statements, candidates, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, launch, argument, offset, expected, actual, wrong_words)

inline void to_json(Json& json, const Row& row) { json = {{"name", row.name}, {"result", row.cell.text()}}; }
inline void from_json(const Json& json, Row& row) {
  row = {json.at("name"), read_cell(json.at("result").get<std::string>())};
}

NLOHMANN_JSON_SERIALIZE_ENUM(Opinion::From, {{Opinion::From::Reference, "reference"},
                                             {Opinion::From::Host, "host"},
                                             {Opinion::From::Sanitizer, "sanitizer"},
                                             {Opinion::From::Emulator, "emulator"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Opinion::Says, {{Opinion::Says::CannotTell, "cannot-tell"},
                                             {Opinion::Says::Clean, "clean"},
                                             {Opinion::Says::Faulty, "faulty"},
                                             {Opinion::Says::Unpredictable, "unpredictable"},
                                             {Opinion::Says::OtherOutput, "other-output"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Opinion::Covers, {{Opinion::Covers::Nothing, "nothing"},
                                               {Opinion::Covers::Arithmetic, "arithmetic"},
                                               {Opinion::Covers::Memory, "memory"}})

inline void to_json(Json& json, const Opinion& o) {
  json = {{"name", o.tool},      {"result", scrub(o.row().text)}, {"from", o.from},
          {"says", o.says},      {"detail", scrub(o.detail)},     {"covers", o.covers},
          {"spoiled", o.spoiled}};
}
inline void from_json(const Json& json, Opinion& o) {
  o = {json.at("from"), json.at("name"), json.at("says"), json.at("detail"), json.at("spoiled"), json.at("covers")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blame, ptx, lowest_level, levels, toolkits, first_bad, first_fixed, architectures,
                                   nvcc, workarounds, pass, pass_number, ir_command, header, samples_fail_with, suspect,
                                   shown_again, in_libdevice)

inline void to_json(Json& json, const Setup& setup) {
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

inline void from_json(const Json& json, Setup& setup) {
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

NLOHMANN_JSON_SERIALIZE_ENUM(Stage, {{Stage::Unknown, "unknown"},
                                     {Stage::FrontEnd, "front-end"},
                                     {Stage::Optimizer, "optimizer"},
                                     {Stage::FrontEndOrOptimizer, "front-end-or-optimizer"},
                                     {Stage::OptimizerOrBackEnd, "optimizer-or-back-end"},
                                     {Stage::BackEnd, "back-end"},
                                     {Stage::Linker, "linker"},
                                     {Stage::Driver, "driver"},
                                     {Stage::HostPass, "host-pass"},
                                     {Stage::HostCompiler, "host-compiler"},
                                     {Stage::Header, "header"}})

inline void to_json(Json& json, const Failure& f) {
  json = {{"kind", name_of(f.kind)}, {"level", f.level}, {"detail", scrub(f.detail)}};
}
inline void from_json(const Json& json, Failure& failure) {
  const auto kind = find_named<Kind>(kKindNames, json.at("kind").get<std::string>());
  if (!kind) throw UsageError("its kind is unknown");
  failure = {*kind, json.at("level"), json.at("detail")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evidence, language, source_hash, failure, optimizer, stage, header, levels, toolkits,
                                   signature, explanations, partial_explanations)

}  // namespace warpsmith
