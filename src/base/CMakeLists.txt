mavloom_layer(base PUBLIC tl::expected
  PRIVATE fmt::fmt LibArchive::LibArchive ZLIB::ZLIB $<BUILD_INTERFACE:Boost::headers>
    $<BUILD_INTERFACE:FastFloat::fast_float>)

# This stays an object of its own, so that a program that unpacks nothing needs no libarchive.
set_source_files_properties(archive.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
