librsets_a_SOURCES += \
	lib/cli/cli.h \
	lib/cli/main.c \
	lib/cli/meeting.c \
	lib/cli/meeting.h \
	lib/cli/options.c \
	lib/cli/options.h \
	lib/cli/pattern.c \
	lib/cli/pattern.h \
	lib/cli/streams.c
