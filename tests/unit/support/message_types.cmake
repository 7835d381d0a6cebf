# Writes the definition of `message_types` to OUTPUT, from the generated HEADERS.
foreach(header IN LISTS HEADERS)
  string(APPEND includes "#include \"${header}\"\n")
  file(READ ${header} text)
  string(REGEX MATCHALL "extern const ProtobufCMessageDescriptor +[a-z0-9_]+" declarations "${text}")
  list(FILTER declarations EXCLUDE REGEX " (ls|rpc)__stored_")
  foreach(declaration IN LISTS declarations)
    string(REGEX REPLACE ".* " "" name "${declaration}")
    string(APPEND entries "    &${name},\n")
  endforeach()
endforeach()
file(WRITE ${OUTPUT}
  "${includes}\nconst ProtobufCMessageDescriptor *const message_types[] = {\n${entries}    NULL};\n")
