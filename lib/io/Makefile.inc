librsets_a_SOURCES += \
	lib/io/append.c \
	lib/io/document.c \
	lib/io/document.h \
	lib/io/file.c \
	lib/io/file.h \
	lib/io/frame.c \
	lib/io/frame.h \
	lib/io/input.c \
	lib/io/input.h \
	lib/io/json.c \
	lib/io/json.h \
	lib/io/json_write.c \
	lib/io/labels.c \
	lib/io/labels.h \
	lib/io/output.c \
	lib/io/output.h \
	lib/io/source.c \
	lib/io/source.h \
	lib/io/value.c \
	lib/io/value.h \
	lib/io/xml.c \
	lib/io/xml.h \
	lib/io/yaml_json.c \
	lib/io/yaml_json.h
