# The C libraries, from the sources that scripts/fetch-sources has put in LIBRARY_SOURCES. Only
# their decoders are compiled. Their own builds would probe the compiler for over a minute.
set(zlib ${LIBRARY_SOURCES}/zlib)
set(bzip2 ${LIBRARY_SOURCES}/bzip2)
set(lz4 ${LIBRARY_SOURCES}/lz4/lib)
set(zstd ${LIBRARY_SOURCES}/libzstd/lib)
set(xz ${LIBRARY_SOURCES}/xz-utils/src)
set(archive ${LIBRARY_SOURCES}/libarchive/libarchive)
set(md ${LIBRARY_SOURCES}/libmd)

# c_library(NAME FOLDER HEADERS file...) makes NAME from each FOLDER/file.c.
function(c_library name folder headers)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.c")
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${headers})
  target_compile_options(${name} PRIVATE -w)
endfunction()

c_library(z ${zlib} ${zlib} adler32 crc32 inffast inflate inftrees zutil)
target_compile_definitions(z PRIVATE NO_GZCOMPRESS)

c_library(bz2 ${bzip2} ${bzip2} bzlib crctable decompress huffman randtable)
target_compile_definitions(bz2 PUBLIC BZ_NO_STDIO)

c_library(lz4 ${lz4} ${lz4} lz4)

c_library(zstd ${zstd} ${zstd}
  common/entropy_common common/error_private common/fse_decompress common/xxhash common/zstd_common
  decompress/huf_decompress decompress/zstd_ddict decompress/zstd_decompress
  decompress/zstd_decompress_block)
target_compile_definitions(zstd PRIVATE ZSTD_NO_INLINE ZSTD_TRACE=0)

c_library(lzma ${xz}/liblzma ${xz}/liblzma/api
  check/check check/crc32_fast check/crc32_table check/crc64_fast check/crc64_table check/sha256
  common/alone_decoder common/block_decoder common/block_header_decoder common/block_util
  common/common common/filter_common common/filter_decoder common/filter_flags_decoder
  common/index_hash common/stream_decoder common/stream_flags_common common/stream_flags_decoder
  common/vli_decoder common/vli_size delta/delta_common delta/delta_decoder lz/lz_decoder
  lzma/lzma2_decoder lzma/lzma_decoder simple/simple_coder simple/simple_decoder simple/x86)
foreach(folder check common delta lz lzma rangecoder simple ../common)
  target_include_directories(lzma PRIVATE ${xz}/liblzma/${folder})
endforeach()
# MYTHREAD_H keeps out a header that asks for signals even without threads.
target_compile_definitions(lzma PRIVATE MYTHREAD_H HAVE_STDBOOL_H HAVE_STDINT_H HAVE_INTTYPES_H
  HAVE_CHECK_CRC32 HAVE_CHECK_CRC64 HAVE_CHECK_SHA256 HAVE_DECODERS HAVE_DECODER_DELTA
  HAVE_DECODER_LZMA1 HAVE_DECODER_LZMA2 HAVE_DECODER_X86 TUKLIB_FAST_UNALIGNED_ACCESS)

c_library(archive ${archive} ${archive}
  archive_acl archive_check_magic archive_cryptor archive_entry archive_entry_sparse
  archive_entry_xattr archive_hmac archive_ppmd7 archive_ppmd8 archive_read
  archive_read_add_passphrase archive_read_support_filter_bzip2 archive_read_support_filter_lz4
  archive_read_support_filter_xz archive_read_support_filter_zstd archive_read_support_format_7zip
  archive_read_support_format_empty archive_read_support_format_raw archive_read_support_format_tar
  archive_read_support_format_zip archive_rb archive_string archive_string_sprintf archive_util
  archive_virtual xxhash)
target_compile_definitions(archive PRIVATE
  "PLATFORM_CONFIG_H=\"${CMAKE_CURRENT_LIST_DIR}/libarchive_config.h\"")
# The time goes into the decoders, so this is compiled in the way that is quickest.
target_compile_options(archive PRIVATE -O1)
target_link_libraries(archive PUBLIC z bz2 lz4 zstd lzma)

file(CONFIGURE OUTPUT md/config.h CONTENT "#include <endian.h>\n")
c_library(md ${md}/src ${md}/include sha2)
target_include_directories(md PRIVATE ${PROJECT_BINARY_DIR}/md)
target_compile_definitions(md PRIVATE SHA2_UNROLL_TRANSFORM SHA256_ONLY)

# These are only headers, and the same for every system. They get a folder of their own, since the
# rest of this system's headers are not.
foreach(header boost/version.hpp fast_float/fast_float.h fmt/core.h kissfft/kissfft.hh
    nlohmann/json.hpp tl/expected.hpp)
  cmake_path(GET header PARENT_PATH library)
  find_path(${library}_include ${header} PATHS /usr/local/include /usr/include REQUIRED)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
  file(CREATE_LINK ${${library}_include}/${library} ${PROJECT_BINARY_DIR}/headers/${library} SYMBOLIC)
endforeach()
add_library(header_libraries INTERFACE)
target_include_directories(header_libraries SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/headers)
target_compile_definitions(header_libraries INTERFACE FMT_HEADER_ONLY)
