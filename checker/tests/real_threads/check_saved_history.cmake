# moodycamel's queue must fail models::queue(), and `linsift check` must say the same of the history.
# A pop prefers the producer with the most items, so the threads need not meet.
execute_process(COMMAND ${TEST} --scenario "push(1) ; push(2) push(3) ; pop()" --json --out ${OUT}
  OUTPUT_VARIABLE json RESULT_VARIABLE code)
string(JSON kind GET "${json}" kind)
if(NOT code EQUAL 1 OR NOT kind STREQUAL not-linearizable)
  message(FATAL_ERROR "Exit code ${code}: ${json}")
endif()

string(JSON history GET "${json}" history)
execute_process(COMMAND ${LINSIFT} check ${history} --json OUTPUT_VARIABLE json)
string(JSON verdict GET "${json}" verdict)
if(NOT verdict STREQUAL not-linearizable)
  message(FATAL_ERROR "linsift check disagrees: ${json}")
endif()
