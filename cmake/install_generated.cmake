# Run while installing: adds the files that the program prints, and the names by which kubectl finds it.
# They go straight to their places, so that `sudo cmake --install` leaves none of them in the build tree.

# Sets `target` to where `path` goes under DESTDIR and the prefix, and clears the way.
macro(prepare path)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(installed "${path}" ABSOLUTE BASE_DIR "${prefix}")
  get_filename_component(folder "${installed}" DIRECTORY)
  set(target "$ENV{DESTDIR}${installed}")
  message(STATUS "Installing: ${target}")
  file(INSTALL DESTINATION "${folder}" TYPE DIRECTORY MESSAGE_NEVER FILES "")
  file(REMOVE "${target}")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${installed}")
endmacro()

macro(install_output path)
  prepare("${path}")
  execute_process(COMMAND "${program}" ${ARGN} OUTPUT_FILE "${target}" COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD "${target}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endmacro()

install_output("${manuals}/man1/plimsoll.1" manual)
install_output("${data}/bash-completion/completions/plimsoll" completion bash)
install_output("${data}/zsh/site-functions/_plimsoll" completion zsh)
install_output("${data}/fish/vendor_completions.d/plimsoll.fish" completion fish)

foreach(name IN ITEMS kubectl-plimsoll kubectl_complete-plimsoll)
  prepare("${programs}/${name}")
  file(CREATE_LINK plimsoll "${target}" SYMBOLIC)
endforeach()
