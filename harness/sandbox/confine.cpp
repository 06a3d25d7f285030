#include "harness/sandbox/confine.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>

#include "harness/support/files.hpp"

namespace warpsmith {
namespace {

// Newer than the oldest kernel headers that we build with.
constexpr __u64 kLandlockRefer = 1ULL << 13;
constexpr __u64 kLandlockTruncate = 1ULL << 14;

constexpr rlim_t kMaxFileBytes = rlim_t{1} << 30;

void limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit now{};
  ::getrlimit(resource, &now);
  const rlimit wanted{std::min(soft, now.rlim_max), std::min(hard, now.rlim_max)};
  ::setrlimit(resource, &wanted);
}

bool restrict_writes(const std::string& scratch, bool devices) {
  const long abi = ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (abi < 1) return false;
  const __u64 to_files = LANDLOCK_ACCESS_FS_WRITE_FILE | (abi >= 3 ? kLandlockTruncate : 0);
  const __u64 all = to_files | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                    LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
                    LANDLOCK_ACCESS_FS_MAKE_SYM | (abi >= 2 ? kLandlockRefer : 0);
  const landlock_ruleset_attr handled{.handled_access_fs = all};
  const FileDescriptor rules(static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  auto allow = [&](const std::string& path, __u64 access) {
    const FileDescriptor target(::open(path.c_str(), O_PATH | O_CLOEXEC));
    const landlock_path_beneath_attr rule{.allowed_access = access, .parent_fd = target.get()};
    if (target) ::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  };
  allow(scratch, all);
  allow("/dev/null", to_files);
  if (devices) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/dev", ignored)) {
      const std::string name = entry.path().filename();
      if (name.starts_with("nvidia") || name == "dxg") allow(entry.path(), to_files);
    }
    // The driver names its threads through /proc.
    allow("/proc", to_files);
    // Only tools such as compute-sanitizer have a scratch folder. They talk to their target through shared memory.
    if (!scratch.empty()) allow("/dev/shm", all);
  }
  return rules && ::syscall(SYS_landlock_restrict_self, rules.get(), 0) == 0;
}

/// Loads a filter on all threads. `rules` calls its argument for each system call that is to fail.
template <class Rules>
bool filter(const Rules& rules) {
  const std::unique_ptr<void, decltype(&seccomp_release)> context(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  if (!context) return false;
  seccomp_attr_set(context.get(), SCMP_FLTATR_CTL_TSYNC, 1);
  // Without this, many kernels slow down every filtered process to guard against speculation.
  seccomp_attr_set(context.get(), SCMP_FLTATR_CTL_SSB, 1);
  rules([&](int call, int error, std::initializer_list<scmp_arg_cmp> where = {}) {
    seccomp_rule_add_array(context.get(), SCMP_ACT_ERRNO(error), call, static_cast<unsigned>(where.size()),
                           where.begin());
  });
  return seccomp_load(context.get()) == 0;
}

}  // namespace

std::vector<std::string> confine(bool devices) {
  // A limit of one byte also stops the dumps that go to a pipe, which a limit of zero does not.
  limit(RLIMIT_CORE, 1, 1);
  limit(RLIMIT_FSIZE, kMaxFileBytes, kMaxFileBytes);
  if (const rlim_t seconds = std::strtoul(environment(kCpuSecondsVariable).c_str(), nullptr, 10); seconds != 0) {
    limit(RLIMIT_CPU, seconds, seconds + 2);
  }
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  std::vector<std::string> missing;
  if (!restrict_writes(environment(kScratchVariable), devices)) {
    missing.emplace_back("this kernel has no Landlock, so child processes can write outside their scratch folder");
  }
  const bool filtered = filter([](const auto& deny) {
    deny(SCMP_SYS(socket), EACCES, {{0, SCMP_CMP_NE, AF_UNIX, 0}});
    deny(SCMP_SYS(io_uring_setup), ENOSYS);
  });
  if (!filtered) missing.emplace_back("this kernel has no seccomp filters, so child processes can reach the network");
  return missing;
}

void seal() {
  filter([](const auto& deny) {
    for (int call : {SCMP_SYS(socket), SCMP_SYS(connect), SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(fork),
                     SCMP_SYS(vfork), SCMP_SYS(ptrace), SCMP_SYS(process_vm_writev)}) {
      deny(call, EACCES);
    }
    // A filter cannot see clone3's flags. Told that it does not exist, libc makes its threads with clone.
    deny(SCMP_SYS(clone3), ENOSYS);
    deny(SCMP_SYS(clone), EACCES, {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0}});
  });
}

}  // namespace warpsmith
