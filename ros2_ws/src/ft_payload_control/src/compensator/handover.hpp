// Work that the executor's thread hands to the real-time loop.

#ifndef COMPENSATOR__HANDOVER_HPP_
#define COMPENSATOR__HANDOVER_HPP_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>

namespace ft_payload_control::compensator
{

/// Runs one caller's job at a time in the loop, which never waits for the caller.
class Handover
{
public:
  /// Waits until the loop has run `job`. Returns false, and `job` never runs, if no cycle comes.
  bool run(const std::function<void()> & job)
  {
    job_ = &job;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (state_ = State::asked; state_ != State::idle;) {
      State asked = State::asked;
      if (
        std::chrono::steady_clock::now() > deadline &&
        state_.compare_exchange_strong(asked, State::idle)) {
        return false;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
  }

  /// Call once in each cycle.
  void serve() noexcept
  {
    if (State asked = State::asked; state_.compare_exchange_strong(asked, State::running)) {
      (*job_)();
      state_ = State::idle;
    }
  }

private:
  enum class State : std::uint8_t
  {
    idle,
    asked,
    running
  };

  static constexpr std::chrono::seconds patience{2};

  const std::function<void()> * job_ = nullptr;
  std::atomic<State> state_{State::idle};
};

}  // namespace ft_payload_control::compensator

#endif  // COMPENSATOR__HANDOVER_HPP_
