// Adds nights to a history. Each step can be repeated, so a kill at any moment loses nothing.
#pragma once

#include "harness/campaign/campaign.hpp"
#include "harness/history/ledger.hpp"

namespace warpsmith {

/// So many of the latest nights keep their campaign's folder.
inline constexpr size_t kCampaignsKept = 7;

/// Holds the history's lock for as long as it lives.
class Nights {
 public:
  /// Throws as Ledger::for_writing does.
  Nights(const fs::path& folder, Announce announce);

  /// Resumes the last night if it was cut off and has the lab's build; or else starts one. Gives the options that
  /// night's folder and the bugs to replay. They must not outlive this object.
  void begin(const Lab& lab, CampaignOptions& options);

  /// Takes the bugs of the night's campaign into the history, whether or not it has ended.
  void record();

  /// Hands the night's corpus on. It is minimized if there is a lab to build with.
  void keep_corpus(const Lab* lab);

  /// Call it once the night's verdict is out. The next night is then a new one.
  void end();

  /// Adds campaigns that were run elsewhere, and pass check_mergeable, as one night. Joining them again adds what is
  /// new.
  void join(std::span<const fs::path> campaigns);

  [[nodiscard]] const NightRecord& tonight() const { return tonight_; }

 private:
  [[nodiscard]] fs::path campaign_of(const NightRecord& night) const { return night_folder(folder_, night.number); }
  void record(NightRecord& night);
  void keep_bug(const std::string& id, const Bug& met, const BugRecord* record, u64 night);
  void give_up_open_nights(u64 except);
  void take_marks(const NightRecord& night);
  void remove_old_campaigns();

  fs::path folder_;
  Announce announce_;
  Ledger ledger_;
  NightRecord tonight_;
};

}  // namespace warpsmith
