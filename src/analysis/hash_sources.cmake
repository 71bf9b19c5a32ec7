# cmake -DROOT=FOLDER -DLIST=FILE -DOUTPUT=FILE -P hash_sources.cmake
# writes the source of analyser_version(). LIST names the files below ROOT, one on each line.
file(STRINGS "${LIST}" names ENCODING UTF-8)
set(hashes "")
foreach(name IN LISTS names)
  # Read as text, a file is the same whichever line ends its checkout has.
  file(READ "${ROOT}/${name}" text)
  string(SHA256 hash "${text}")
  string(APPEND hashes "${hash} ${name}\n")
endforeach()
string(SHA256 version "${hashes}")
string(SUBSTRING ${version} 0 16 version)
file(WRITE "${OUTPUT}" "#include \"mavloom/analysis/version.hpp\"

std::string_view mavloom::analysis::analyser_version() { return \"${version}\"; }
")
