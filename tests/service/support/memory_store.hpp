#pragma once

#include <memory>

#include "mavloom/service/store.hpp"

namespace mavloom::test {

/// What a store's medium holds, and how it behaves. It outlives the stores that `open` gives.
struct MemoryDisk {
  std::optional<std::string> bytes;
  bool is_full = false;
  bool is_slow = false;
  std::function<void()> finish_write;  ///< Set by a save while `is_slow`.

  std::unique_ptr<service::Store> open() { return std::make_unique<Access>(*this); }

 private:
  struct Access final : service::Store {
    explicit Access(MemoryDisk& owner) : disk(owner) {}
    std::string name() const override { return "memory"; }
    Result<std::optional<std::string>> load() override { return disk.bytes; }
    void save(std::string content, std::function<void(Result<>)> on_done) override {
      const auto write = [this, content = std::move(content), on_done = std::move(on_done)] {
        if (disk.is_full) return on_done(fail(ErrorCode::io, "the disk is full"));
        disk.bytes = content;
        on_done({});
      };
      if (!disk.is_slow) return write();
      disk.finish_write = write;
    }
    MemoryDisk& disk;
  };
};

}  // namespace mavloom::test
