# Run by CPack on the staged files: what Debian's policy asks beyond `cmake --install`.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
set(docs "${share}/doc/plimsoll")

function(compress file)
  execute_process(COMMAND gzip --best --no-name "${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

compress("${share}/man/man1/plimsoll.1")
foreach(name IN ITEMS kubectl-plimsoll kubectl_complete-plimsoll)
  file(CREATE_LINK plimsoll.1.gz "${share}/man/man1/${name}.1.gz" SYMBOLIC)
endforeach()
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file("${CMAKE_CURRENT_LIST_DIR}/changelog.in" "${docs}/changelog" @ONLY)
compress("${docs}/changelog")

configure_file("${CMAKE_CURRENT_LIST_DIR}/copyright" "${docs}/copyright" COPYONLY)
file(REMOVE "${docs}/LICENSE")
file(CREATE_LINK ../../common-licenses/Apache-2.0 "${docs}/LICENSE" SYMBOLIC)
# No package that this one depends on brings the notices of what is compiled in.
foreach(package IN ITEMS libcli11-dev libeigen3-dev libfast-float-dev libjs-chart.js nlohmann-json3-dev)
  configure_file("/usr/share/doc/${package}/copyright" "${docs}/notices/${package}.txt" COPYONLY)
endforeach()

# The builder's umask must not reach the package.
execute_process(COMMAND chmod --recursive u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
