# Completions are made from each command's --help, so that the two cannot differ.
EXTRA_DIST += completions/generate

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
bashcompletion_DATA = $(bin_PROGRAMS:cmd/%=completions/bash/%)
zshcompletion_DATA = $(bin_PROGRAMS:cmd/%=completions/zsh/_%)
fishcompletion_DATA = $(bin_PROGRAMS:cmd/%=completions/fish/%.fish)
completion_files = $(bashcompletion_DATA) $(zshcompletion_DATA) $(fishcompletion_DATA)
CLEANFILES += $(completion_files)

$(completion_files): $(bin_PROGRAMS) completions/generate
	$(AM_V_GEN)$(MKDIR_P) $(@D) && shell=$(@D) && name=$(@F) && name=$${name#_} && \
		$(srcdir)/completions/generate $${shell#*/} cmd $${name%.fish} >$@.tmp && mv $@.tmp $@
