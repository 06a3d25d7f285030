struct Argument {
  const char* name;
  bool by_value;
  std::vector<unsigned> words;     // Before the launch.
  std::vector<unsigned> expected;  // After it. Empty: unchanged.
};
static std::vector<Argument> arguments = {
{% for a in arguments %}
    {"{{ a.name }}", {{ a.by_value }},
     {{ a.words }},
     {{ a.expected }}},
{% endfor %}
};
{% if tolerances %}

// Results of sin, cos and exp are doubles that are right to within an error bound.
static const struct { const char* name; size_t word; double error; } tolerances[] = {
{% for t in tolerances %}
    {"{{ t.name }}", {{ t.word }}, {{ t.error }}},
{% endfor %}
};
{% endif %}
{% if open %}

// These bytes may rightly be anything, such as padding or the last bits of an inexact result.
static const struct { const char* name; size_t byte, size; } open_bytes[] = {
{% for o in open %}
    {"{{ o.name }}", {{ o.byte }}, {{ o.size }}},
{% endfor %}
};
{% endif %}

// Each buffer lies between two guard zones of this many words.
static const size_t guard = 64;

static std::vector<unsigned> guarded(std::vector<unsigned> words) {
  words.insert(words.begin(), guard, 0x5c5c5c5c);
  words.insert(words.end(), guard, 0x5c5c5c5c);
  return words;
}

static int count_wrong(const Argument& argument, std::vector<unsigned> actual) {
  const std::vector<unsigned> expected = guarded(argument.expected.empty() ? argument.words : argument.expected);
{% if tolerances %}
  for (const auto& t : tolerances) {
    if (strcmp(t.name, argument.name) != 0) continue;
    double have, want;
    memcpy(&have, &actual[guard + t.word], 8);
    memcpy(&want, &expected[guard + t.word], 8);
    if (fabs(have - want) <= t.error || std::isinf(t.error)) memcpy(&actual[guard + t.word], &want, 8);
  }
{% endif %}
{% if open %}
  for (const auto& o : open_bytes) {
    if (strcmp(o.name, argument.name) == 0) memcpy((char*)&actual[guard] + o.byte, (const char*)&expected[guard] + o.byte, o.size);
  }
{% endif %}
  int wrong = 0;
  for (size_t i = 0; i < actual.size(); i++) {
    if (actual[i] != expected[i] && wrong++ < 8) {
      printf("%s[%ld]: expected 0x%x, actual 0x%x\n", argument.name, (long)i - (long)guard, expected[i], actual[i]);
    }
  }
  return wrong;
}

{% if prints %}
// The lines that the kernel must print, in any order.
static std::multiset<std::string> unprinted = {
{% for line in printed %}
    {{ line }},
{% endfor %}
};
static FILE* const printed = tmpfile();
static const int console = dup(1);

static int count_wrong_lines() {
  fflush(stdout);
  dup2(console, 1);
  rewind(printed);
  int wrong = 0;
  for (char line[1024]; fgets(line, sizeof line, printed);) {
    line[strcspn(line, "\n")] = 0;
    const auto found = unprinted.find(line);
    if (found != unprinted.end()) unprinted.erase(found);
    else if (wrong++ < 8) printf("printed, and not expected: %s\n", line);
  }
  for (const std::string& line : unprinted) {
    if (wrong++ < 16) printf("expected, and not printed: %s\n", line.c_str());
  }
  return wrong;
}

{% endif %}
static void finish(int status, const char* message, const char* detail = "") {
{% if prints %}
  fflush(stdout);
  dup2(console, 1);
{% endif %}
  printf("%s%s\n", message, detail);
  fflush(stdout);
  _Exit(status);  // A kernel that still runs would block a normal exit.
}
