#include <algorithm>
#include <cerrno>
#include <map>

#include "mavloom/service/files/storage.hpp"
#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

struct MemoryNode {
  bool is_folder = false;
  std::vector<std::uint8_t> bytes;
  std::map<std::string, std::shared_ptr<MemoryNode>> children;
};

class MemoryFile final : public StorageFile {
 public:
  MemoryFile(std::shared_ptr<MemoryNode> node, std::size_t max_bytes)
      : node_(std::move(node)), max_bytes_(max_bytes) {}

  std::uint64_t size() const override { return node_->bytes.size(); }

  FileResult<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> into) override {
    if (offset >= size()) return 0;
    const std::size_t count = std::min<std::uint64_t>(into.size(), size() - offset);
    std::copy_n(node_->bytes.data() + offset, count, into.data());
    return count;
  }

  FileResult<> write(std::uint64_t offset, std::span<const std::uint8_t> bytes) override {
    return resize(std::max(size(), offset + bytes.size())).map([&] {
      std::copy_n(bytes.data(), bytes.size(), node_->bytes.data() + offset);
    });
  }

  FileResult<> resize(std::uint64_t size) override {
    if (size > max_bytes_) return tl::unexpected(EFBIG);
    node_->bytes.resize(size);
    return {};
  }

  FileResult<> sync() override { return {}; }

 private:
  std::shared_ptr<MemoryNode> node_;
  std::size_t max_bytes_;
};

class MemoryStorage final : public Storage {
 public:
  explicit MemoryStorage(std::size_t max_file_bytes) : max_file_bytes_(max_file_bytes) {}

  FileResult<std::unique_ptr<StorageFile>> open(std::string_view path, Mode mode) override {
    auto place = locate(path);
    if (!place) return tl::unexpected(place.error());
    if (!place->node) {
      if (mode == Mode::read) return tl::unexpected(ENOENT);
      place->node = place->folder->children[place->name] = std::make_shared<MemoryNode>();
    }
    if (place->node->is_folder) return tl::unexpected(EISDIR);
    if (mode == Mode::replace) place->node->bytes.clear();
    return std::make_unique<MemoryFile>(place->node, max_file_bytes_);
  }

  FileResult<std::vector<FileEntry>> list(std::string_view path) override {
    return find(path, true).map([](const Place& place) {
      std::vector<FileEntry> entries;
      entries.reserve(place.node->children.size());
      for (const auto& [name, node] : place.node->children) {
        entries.push_back({name, node->is_folder, node->bytes.size()});
      }
      return entries;
    });
  }

  FileResult<> make_folder(std::string_view path) override {
    const auto place = locate(path);
    if (!place || place->node) return tl::unexpected(place ? EEXIST : place.error());
    place->folder->children[place->name] = std::make_shared<MemoryNode>(MemoryNode{true});
    return {};
  }

  FileResult<> remove_folder(std::string_view path) override { return remove(path, true); }
  FileResult<> remove_file(std::string_view path) override { return remove(path, false); }

  FileResult<> rename(std::string_view from, std::string_view to) override {
    const auto source = locate(from);
    if (!source || !source->node) return tl::unexpected(source ? ENOENT : source.error());
    const auto target = locate(to, source->node.get());
    if (!target) return tl::unexpected(target.error());
    if (target->node && (target->node->is_folder || source->node->is_folder)) {
      return tl::unexpected(EEXIST);
    }
    source->folder->children.erase(source->name);
    target->folder->children[target->name] = source->node;
    return {};
  }

 private:
  struct Place {
    MemoryNode* folder = nullptr;  // Null for the root.
    std::string name;
    std::shared_ptr<MemoryNode> node;  // Null if nothing is there yet.
  };

  FileResult<Place> locate(std::string_view path, const MemoryNode* not_inside = nullptr) const {
    const auto steps = path_steps(path);
    if (!steps) return tl::unexpected(steps.error());
    Place place{.node = root_};
    for (const std::string& name : *steps) {
      if (!place.node) return tl::unexpected(ENOENT);
      if (!place.node->is_folder) return tl::unexpected(ENOTDIR);
      if (place.node.get() == not_inside) return tl::unexpected(EINVAL);
      MemoryNode* folder = place.node.get();
      const auto child = folder->children.find(name);
      place = {folder, name, child == folder->children.end() ? nullptr : child->second};
    }
    return place;
  }

  FileResult<Place> find(std::string_view path, bool is_folder) const {
    auto place = locate(path);
    if (place && !place->node) return tl::unexpected(ENOENT);
    if (place && place->node->is_folder != is_folder) {
      return tl::unexpected(is_folder ? ENOTDIR : EISDIR);
    }
    return place;
  }

  FileResult<> remove(std::string_view path, bool is_folder) {
    const auto place = find(path, is_folder);
    if (!place) return tl::unexpected(place.error());
    if (place->folder == nullptr) return tl::unexpected(EINVAL);
    if (!place->node->children.empty()) return tl::unexpected(ENOTEMPTY);
    place->folder->children.erase(place->name);
    return {};
  }

  std::shared_ptr<MemoryNode> root_ = std::make_shared<MemoryNode>(MemoryNode{true});
  std::size_t max_file_bytes_;
};

}  // namespace

std::shared_ptr<Storage> make_memory_storage(std::size_t max_file_bytes) {
  return std::make_shared<MemoryStorage>(max_file_bytes);
}

}  // namespace mavloom::service
