# A script that tests write-commit.cmake on a small repository in the folder WORK.
cmake_minimum_required(VERSION 3.25)

set(tree "${WORK}/a tree")
function(git)
  execute_process(COMMAND git --git-dir=.git -c user.name=test -c user.email=test@localhost ${ARGN}
    WORKING_DIRECTORY ${tree} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(output ${output} PARENT_SCOPE)
endfunction()

function(expect source commit)
  execute_process(COMMAND ${CMAKE_COMMAND} -DSOURCE=${source} -DOUTPUT=${WORK}/commit.hpp
    -P ${source}/cmake/write-commit.cmake COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${WORK}/commit.hpp text)
  if(NOT text MATCHES "\"${commit}\"")
    message(FATAL_ERROR "${source} should have the commit ${commit}, but gives ${text}")
  endif()
endfunction()

set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
unset(ENV{GIT_INDEX_FILE}) # which a hook that runs the tests would pass on
file(REMOVE_RECURSE ${WORK})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/../.gitattributes DESTINATION ${tree})
file(READ ${CMAKE_CURRENT_LIST_DIR}/write-commit.cmake script)
string(REGEX REPLACE "set\\(hash \"[0-9a-f]+\"" "set(hash \"$Format:%H$\"" script "${script}") # if this is an archive
file(WRITE ${tree}/cmake/write-commit.cmake "${script}")
file(WRITE ${tree}/library/old.cpp "")
expect(${tree} unknown)

git(init --quiet)
git(add .)
git(commit --quiet -m first)
git(rev-parse --short=12 HEAD)
set(first ${output})
file(WRITE ${tree}/calls.txt "")
expect(${tree} ${first})
file(TIMESTAMP ${WORK}/commit.hpp before %s%f)
expect(${tree} ${first})
file(TIMESTAMP ${WORK}/commit.hpp after %s%f)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "An unchanged header was written again")
endif()

file(WRITE ${tree}/library/new.cpp "")
expect(${tree} ${first}-dirty)
git(add library)
git(commit --quiet -m second)
git(rev-parse --short=12 HEAD)
set(second ${output})
expect(${tree} ${second})
file(WRITE ${tree}/library/old.cpp "changed")
expect(${tree} ${second}-dirty)

# An archive and a plain copy, each inside another repository.
git(archive --prefix=archive/ --output=${WORK}/first.tar ${first})
file(ARCHIVE_EXTRACT INPUT ${WORK}/first.tar DESTINATION ${tree})
expect(${tree}/archive ${first})
file(COPY ${tree}/cmake DESTINATION ${tree}/copy)
expect(${tree}/copy unknown)
