#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <rclcpp/rclcpp.hpp>
#include <rosgraph_msgs/msg/clock.hpp>
#include <thread>
#include <utility>

namespace mujoco_hardware
{

/// Advances the controller manager's clock by one period after each of its cycles.
///
/// A busy machine so slows the cell down, and changes nothing in it. The manager's own subscription
/// to /clock must be remapped away, because that topic follows at a lower rate.
class LockstepClock
{
public:
  LockstepClock(rclcpp::Clock::SharedPtr clock, rclcpp::Node & node, double period_s)
  : clock_(std::move(clock)),
    publisher_(node.create_publisher<rosgraph_msgs::msg::Clock>("/clock", 1)),
    period_(std::llround(period_s * 1e9)),
    thread_([this] { run(); })
  {
  }

  ~LockstepClock()
  {
    running_ = false;
    thread_.join();
  }

  /// `speed` is the most simulated seconds that may pass in a real one.
  void end_cycle(double speed)
  {
    {
      const std::lock_guard lock(mutex_);
      cycle_ended_ = true;
      speed_ = speed;
    }
    wake_.notify_one();
  }

private:
  using Wall = std::chrono::steady_clock;
  // The manager skips the hardware while it starts, and while a service holds its lock.
  static constexpr std::chrono::milliseconds kPatience{200};
  static constexpr std::chrono::milliseconds kPublishPeriod{10};

  void run()
  {
    std::chrono::nanoseconds now = std::chrono::seconds(1000);
    for (auto due = Wall::now(); running_ && rclcpp::ok(); now += period_) {
      if (now % kPublishPeriod < period_) {
        publisher_->publish(rosgraph_msgs::msg::Clock().set__clock(rclcpp::Time(now.count())));
      }
      {
        const std::lock_guard lock(clock_->get_clock_mutex());
        std::ignore = rcl_set_ros_time_override(clock_->get_clock_handle(), now.count());
      }
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, kPatience, [this] { return cycle_ended_; });
      cycle_ended_ = false;
      due += std::chrono::duration_cast<Wall::duration>(period_ / speed_);
      due = std::max(due, Wall::now() - kPublishPeriod);
      lock.unlock();
      std::this_thread::sleep_until(due);
    }
  }

  rclcpp::Clock::SharedPtr clock_;
  rclcpp::Publisher<rosgraph_msgs::msg::Clock>::SharedPtr publisher_;
  std::chrono::nanoseconds period_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool cycle_ended_ = false;
  double speed_ = 1.0;
  std::atomic<bool> running_{true};
  std::thread thread_;
};

}  // namespace mujoco_hardware
