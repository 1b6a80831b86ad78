# A script that writes the commit of the tree SOURCE to the header OUTPUT. An unchanged header keeps its time.
cmake_minimum_required(VERSION 3.25)

# Only the tree's own repository counts, not that of a project which holds a copy of it.
function(ask_git answer)
  execute_process(COMMAND git --no-optional-locks --git-dir=${SOURCE}/.git --work-tree=${SOURCE} ${ARGN}
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

set(hash "$Format:%H$") # git archive fills this in
set(mark "")
if(NOT hash MATCHES "^[0-9a-f]+$")
  ask_git(hash rev-parse --verify HEAD)
  ask_git(changed status --porcelain --untracked-files=no)
  ask_git(added ls-files --others --exclude-standard include library) # which the build finds by itself
  if(NOT "${changed}${added}" STREQUAL "")
    set(mark -dirty)
  endif()
endif()
if(hash STREQUAL "")
  set(hash unknown)
endif()
string(SUBSTRING ${hash} 0 12 hash)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define ROOK_COMMIT \"${hash}${mark}\"\n")
