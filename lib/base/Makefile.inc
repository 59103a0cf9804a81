librsets_a_SOURCES += \
	lib/base/error.c \
	lib/base/error.h \
	lib/base/hostfold.c \
	lib/base/hostlist.c \
	lib/base/hostlist.h \
	lib/base/idset.c \
	lib/base/idset.h \
	lib/base/limits.h \
	lib/base/memory.c \
	lib/base/memory.h \
	lib/base/store.c \
	lib/base/store.h \
	lib/base/text.c \
	lib/base/text.h \
	lib/base/units.c \
	lib/base/units.h
