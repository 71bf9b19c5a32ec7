#include "sim/link/packed_parameters.hpp"

#include <cerrno>
#include <utility>

namespace mavloom::sim {
namespace {

using service::FileResult;

class StorageWithPackedParameters final : public service::Storage {
 public:
  StorageWithPackedParameters(std::shared_ptr<Storage> files,
                              std::function<service::PackedParameters()> list)
      : files_(std::move(files)), list_(std::move(list)) {}

  FileResult<std::unique_ptr<service::StorageFile>> open(std::string_view path,
                                                         Mode mode) override {
    const bool has_defaults = path == "@PARAM/param.pck?withdefaults=1";
    if (!has_defaults && path != "@PARAM/param.pck") return files_->open(path, mode);
    if (mode != Mode::read) return tl::unexpected(EROFS);
    service::PackedParameters list = list_();
    if (!has_defaults) list.defaults.clear();
    const auto bytes = service::pack_parameters(list);
    if (!bytes) return tl::unexpected(EIO);
    auto file = service::make_memory_storage()->open("param.pck", Mode::replace);
    if (!file) return file;
    return (*file)->write(0, *bytes).map([&] { return std::move(*file); });
  }

  FileResult<std::vector<service::FileEntry>> list(std::string_view path) override {
    return files_->list(path);
  }
  FileResult<> make_folder(std::string_view path) override { return files_->make_folder(path); }
  FileResult<> remove_folder(std::string_view path) override { return files_->remove_folder(path); }
  FileResult<> remove_file(std::string_view path) override { return files_->remove_file(path); }
  FileResult<> rename(std::string_view from, std::string_view to) override {
    return files_->rename(from, to);
  }

 private:
  std::shared_ptr<Storage> files_;
  std::function<service::PackedParameters()> list_;
};

}  // namespace

std::shared_ptr<service::Storage> add_packed_parameters(
    std::shared_ptr<service::Storage> files, std::function<service::PackedParameters()> list) {
  return std::make_shared<StorageWithPackedParameters>(std::move(files), std::move(list));
}

}  // namespace mavloom::sim
