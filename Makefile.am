AM_CPPFLAGS = -D_GNU_SOURCE $(LIBRARIES_CFLAGS)
# Without contraction, gcc and clang give the same reals on every processor.
COMMON_CFLAGS = -std=c11 -Wall -Wextra -fvisibility=hidden -ffp-contract=off $(WERROR) $(SANITIZERS)
AM_CFLAGS = $(COMMON_CFLAGS) -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
ARFLAGS = cr

bin_PROGRAMS = vlot
vlot_CPPFLAGS = $(AM_CPPFLAGS) $(EDITOR_CFLAGS)
vlot_LDADD = libcore.la $(EDITOR_LIBS)
vlot_SOURCES = \
	lang/cli/analysis.c \
	lang/cli/applications.c \
	lang/cli/batch.c \
	lang/cli/check.c \
	lang/cli/cli.h \
	lang/cli/compile.c \
	lang/cli/convert.c \
	lang/cli/generate.c \
	lang/cli/help.c \
	lang/cli/learning.c \
	lang/cli/line.c \
	lang/cli/lm.c \
	lang/cli/main.c \
	lang/cli/option_table.h \
	lang/cli/options.c \
	lang/cli/parse.c \
	lang/cli/profile.c \
	lang/cli/ranking.c \
	lang/cli/repl.c \
	lang/cli/repl.h \
	lang/cli/script.c \
	lang/cli/sentences.c \
	lang/cli/session.c \
	lang/cli/terminal.c \
	lang/cli/translate.c

lib_LTLIBRARIES = libvlot.la
libvlot_la_SOURCES = lang/library/vlot.c
libvlot_la_LIBADD = libcore.la
libvlot_la_LDFLAGS = -version-info 0:0:0
include_HEADERS = lang/library/vlot.h

noinst_LTLIBRARIES = libcore.la libgenerated.la
libcore_la_LIBADD = libgenerated.la $(LIBRARIES_LIBS)
libcore_la_SOURCES = \
	lang/compile/compile.h \
	lang/compile/compiler.h \
	lang/compile/control.c \
	lang/compile/declaration.c \
	lang/compile/emit.c \
	lang/compile/expression.c \
	lang/compile/footprint.c \
	lang/compile/footprint.h \
	lang/compile/function.c \
	lang/compile/lower.c \
	lang/compile/lower.h \
	lang/compile/scope.c \
	lang/compile/statement.c \
	lang/compile/template.c \
	lang/delphin/affixes.c \
	lang/delphin/declare.c \
	lang/delphin/export.c \
	lang/delphin/files.c \
	lang/delphin/options.c \
	lang/delphin/repp.c \
	lang/delphin/semi.c \
	lang/delphin/tdl.h \
	lang/delphin/terms.c \
	lang/delphin/vpm.c \
	lang/embed/interpreter.c \
	lang/embed/interpreter.h \
	lang/embed/session.c \
	lang/import/cursor.c \
	lang/import/cursor.h \
	lang/import/export.c \
	lang/import/import.c \
	lang/import/import.h \
	lang/import/nltk.c \
	lang/import/nltk.h \
	lang/import/nltk_features.c \
	lang/import/nltk_logic.c \
	lang/import/rtg.c \
	lang/import/scfg.c \
	lang/import/treebank.c \
	lang/import/weighted.c \
	lang/prolog/arithmetic.c \
	lang/prolog/builtins.c \
	lang/prolog/consult.c \
	lang/prolog/cuts.c \
	lang/prolog/dcg.c \
	lang/prolog/dcg.h \
	lang/prolog/declare.c \
	lang/prolog/lists.c \
	lang/prolog/machine.c \
	lang/prolog/modes.c \
	lang/prolog/parser.c \
	lang/prolog/program.h \
	lang/prolog/residue.c \
	lang/prolog/survey.c \
	lang/prolog/syntax.h \
	lang/prolog/term.c \
	lang/prolog/term.h \
	lang/prolog/tokens.c \
	lang/syntax/complaint.c \
	lang/syntax/fragment.c \
	lang/syntax/layout.c \
	lang/syntax/reader.h \
	lang/syntax/tree.c \
	lang/syntax/tree.h \
	runtime/base/arena.c \
	runtime/base/arena.h \
	runtime/base/context.c \
	runtime/base/context.h \
	runtime/base/diagnostic.c \
	runtime/base/diagnostic.h \
	runtime/base/index.c \
	runtime/base/index.h \
	runtime/base/inputs.c \
	runtime/base/inputs.h \
	runtime/base/integer.c \
	runtime/base/integer.h \
	runtime/base/lines.c \
	runtime/base/lines.h \
	runtime/base/output.c \
	runtime/base/output.h \
	runtime/base/progress.c \
	runtime/base/progress.h \
	runtime/base/queue.c \
	runtime/base/queue.h \
	runtime/base/random.h \
	runtime/base/regex.c \
	runtime/base/regex.h \
	runtime/base/save.c \
	runtime/base/save.h \
	runtime/base/sort.c \
	runtime/base/sort.h \
	runtime/base/source.c \
	runtime/base/source.h \
	runtime/base/suggest.c \
	runtime/base/suggest.h \
	runtime/base/symbol.c \
	runtime/base/symbol.h \
	runtime/base/table.c \
	runtime/base/table.h \
	runtime/base/text.c \
	runtime/base/text.h \
	runtime/chart/analysis.c \
	runtime/chart/analysis.h \
	runtime/chart/appends.c \
	runtime/chart/categories.c \
	runtime/chart/chart.c \
	runtime/chart/chart.h \
	runtime/chart/combiner.c \
	runtime/chart/combiner.h \
	runtime/chart/coverage/bag.c \
	runtime/chart/coverage/beam.c \
	runtime/chart/coverage/counters.c \
	runtime/chart/coverage/counters.h \
	runtime/chart/coverage/length.c \
	runtime/chart/coverage/span.c \
	runtime/chart/coverage/tuple.c \
	runtime/chart/extract.c \
	runtime/chart/goals.c \
	runtime/chart/goals.h \
	runtime/chart/group.c \
	runtime/chart/idioms.c \
	runtime/chart/idioms.h \
	runtime/chart/input.c \
	runtime/chart/input.h \
	runtime/chart/lookup.c \
	runtime/chart/memo.c \
	runtime/chart/mending.c \
	runtime/chart/mrs.h \
	runtime/chart/mrs_generic.c \
	runtime/chart/mrs_input.c \
	runtime/chart/mrs_lists.c \
	runtime/chart/mrs_pending.c \
	runtime/chart/mrs_reading.c \
	runtime/chart/mrs_say.c \
	runtime/chart/mrs_variables.c \
	runtime/chart/obstacle.c \
	runtime/chart/pending.c \
	runtime/chart/pending.h \
	runtime/chart/postponing.c \
	runtime/chart/provenance.c \
	runtime/chart/reading.c \
	runtime/chart/reading.h \
	runtime/chart/replay.c \
	runtime/chart/replay.h \
	runtime/chart/runaway.c \
	runtime/chart/say.c \
	runtime/chart/sentence.c \
	runtime/chart/settle.c \
	runtime/chart/spell.c \
	runtime/chart/subsuming.c \
	runtime/chart/sync_features.c \
	runtime/chart/token_lattice.c \
	runtime/chart/tokenisation.c \
	runtime/chart/tokens.h \
	runtime/chart/trace.c \
	runtime/chart/trace.h \
	runtime/chart/transducer.c \
	runtime/chart/transducer.h \
	runtime/chart/translate.c \
	runtime/chart/translate.h \
	runtime/chart/translation.c \
	runtime/diagnose/blame.c \
	runtime/diagnose/blame.h \
	runtime/diagnose/lint.c \
	runtime/diagnose/lint.h \
	runtime/diagnose/lint_categories.c \
	runtime/diagnose/lint_terms.c \
	runtime/diagnose/lint_types.c \
	runtime/diagnose/miss.c \
	runtime/diagnose/miss.h \
	runtime/diagnose/origin.c \
	runtime/diagnose/origin.h \
	runtime/diagnose/rule_tree.c \
	runtime/diagnose/rule_tree.h \
	runtime/diagnose/unsupplied.c \
	runtime/forest/automaton.c \
	runtime/forest/automaton.h \
	runtime/forest/automaton_text.c \
	runtime/forest/best.c \
	runtime/forest/best.h \
	runtime/forest/count.c \
	runtime/forest/cube.h \
	runtime/forest/cycle.c \
	runtime/forest/feature_vectors.c \
	runtime/forest/feature_vectors.h \
	runtime/forest/forest.c \
	runtime/forest/forest.h \
	runtime/forest/intersect.c \
	runtime/forest/intersect.h \
	runtime/forest/intersect_tuples.c \
	runtime/forest/k_best.c \
	runtime/forest/k_best.h \
	runtime/forest/lattice.c \
	runtime/forest/length.c \
	runtime/forest/outline.c \
	runtime/forest/outline.h \
	runtime/forest/product.c \
	runtime/forest/product.h \
	runtime/forest/provenance.c \
	runtime/forest/provenance.h \
	runtime/forest/semiring.c \
	runtime/forest/semiring.h \
	runtime/forest/split.c \
	runtime/forest/split.h \
	runtime/forest/tree_automaton.c \
	runtime/forest/tree_automaton.h \
	runtime/forest/weights.c \
	runtime/forest/weights.h \
	runtime/grammar/alternatives.c \
	runtime/grammar/boundaries.c \
	runtime/grammar/boundaries.h \
	runtime/grammar/brackets.c \
	runtime/grammar/chart_mapping.c \
	runtime/grammar/chart_mapping.h \
	runtime/grammar/compile.c \
	runtime/grammar/compiled.h \
	runtime/grammar/components.c \
	runtime/grammar/components.h \
	runtime/grammar/disassemble.c \
	runtime/grammar/duplicates.c \
	runtime/grammar/expand.c \
	runtime/grammar/expand.h \
	runtime/grammar/flatten.c \
	runtime/grammar/flatten.h \
	runtime/grammar/grammar.c \
	runtime/grammar/grammar.h \
	runtime/grammar/indexes.c \
	runtime/grammar/lattice_mapping.c \
	runtime/grammar/lattice_mapping.h \
	runtime/grammar/lexical.c \
	runtime/grammar/lexical.h \
	runtime/grammar/mrs_layout.c \
	runtime/grammar/mrs_layout.h \
	runtime/grammar/names.c \
	runtime/grammar/names.h \
	runtime/grammar/packing.c \
	runtime/grammar/packing.h \
	runtime/grammar/patterns.c \
	runtime/grammar/patterns.h \
	runtime/grammar/property_map.c \
	runtime/grammar/property_map.h \
	runtime/grammar/quick_check.c \
	runtime/grammar/quick_check.h \
	runtime/grammar/rehearsal.c \
	runtime/grammar/restrictor.c \
	runtime/grammar/restrictor.h \
	runtime/grammar/rule_compiler.c \
	runtime/grammar/rule_compiler.h \
	runtime/grammar/rule_graph.c \
	runtime/grammar/rule_graph.h \
	runtime/grammar/rule_yield.c \
	runtime/grammar/settings.c \
	runtime/grammar/settings.h \
	runtime/grammar/spelling.c \
	runtime/grammar/spelling.h \
	runtime/grammar/start.c \
	runtime/grammar/survey.c \
	runtime/grammar/sync_sides.c \
	runtime/grammar/sync_text.c \
	runtime/grammar/tagger.c \
	runtime/grammar/tagger.h \
	runtime/grammar/text_rules.c \
	runtime/grammar/text_rules.h \
	runtime/grammar/triggers.c \
	runtime/grammar/triggers.h \
	runtime/grammar/type_declaration.c \
	runtime/grammar/type_tests.c \
	runtime/grammar/type_tests.h \
	runtime/grammar/yield.c \
	runtime/grammar/yield.h \
	runtime/image/image.h \
	runtime/image/layout.h \
	runtime/image/reader.c \
	runtime/image/writer.c \
	runtime/language/ambiguity.c \
	runtime/language/backbone.c \
	runtime/language/backbone.h \
	runtime/language/by_length.c \
	runtime/language/by_length.h \
	runtime/language/compare.c \
	runtime/language/compare.h \
	runtime/language/equivalence.h \
	runtime/language/hunt.c \
	runtime/language/inclusion.c \
	runtime/language/probe.c \
	runtime/language/probe.h \
	runtime/language/regular.c \
	runtime/language/regular.h \
	runtime/language/renaming.c \
	runtime/language/sentences.c \
	runtime/language/sentences.h \
	runtime/language/tuples.c \
	runtime/language/vocabulary.c \
	runtime/language/weighted_draw.c \
	runtime/language/word_sets.c \
	runtime/language/word_sets.h \
	runtime/lib/archives.c \
	runtime/lib/argument.c \
	runtime/lib/argument.h \
	runtime/lib/automata.c \
	runtime/lib/charts.c \
	runtime/lib/checks.c \
	runtime/lib/collections.c \
	runtime/lib/core.c \
	runtime/lib/declarations.c \
	runtime/lib/files.c \
	runtime/lib/foreign.c \
	runtime/lib/forests.c \
	runtime/lib/forests.h \
	runtime/lib/grammars.h \
	runtime/lib/isolation.c \
	runtime/lib/jobs.c \
	runtime/lib/json.c \
	runtime/lib/json.h \
	runtime/lib/languages.c \
	runtime/lib/languages.h \
	runtime/lib/learning.c \
	runtime/lib/lexicon.c \
	runtime/lib/library.c \
	runtime/lib/library.h \
	runtime/lib/maths.c \
	runtime/lib/models.h \
	runtime/lib/modules.c \
	runtime/lib/ngrams.c \
	runtime/lib/products.c \
	runtime/lib/ranking.c \
	runtime/lib/readings.c \
	runtime/lib/regexes.c \
	runtime/lib/rules.c \
	runtime/lib/strings.c \
	runtime/lib/structures.c \
	runtime/lib/syncs.c \
	runtime/lib/terms.c \
	runtime/lib/tokens.c \
	runtime/lib/tuning.c \
	runtime/lib/variants.c \
	runtime/lib/weight_tables.c \
	runtime/lib/weighted.c \
	runtime/ngram/arpa.c \
	runtime/ngram/arpa_output.c \
	runtime/ngram/corpus.c \
	runtime/ngram/corpus.h \
	runtime/ngram/loose_phrase.h \
	runtime/ngram/model_yields.c \
	runtime/ngram/model_yields.h \
	runtime/ngram/narrow_model.c \
	runtime/ngram/narrow_model.h \
	runtime/ngram/ngram.c \
	runtime/ngram/ngram.h \
	runtime/ngram/ngram_file.c \
	runtime/ngram/ngram_product.c \
	runtime/ngram/ngram_product.h \
	runtime/ngram/phrase.h \
	runtime/ngram/proof.c \
	runtime/ngram/relaxation.c \
	runtime/ngram/relaxation.h \
	runtime/ngram/scoring.c \
	runtime/ngram/smoothing.c \
	runtime/ngram/smoothing.h \
	runtime/os/pool.c \
	runtime/os/pool.h \
	runtime/os/thread.h \
	runtime/rank/ancestors.c \
	runtime/rank/ancestors.h \
	runtime/rank/mem.c \
	runtime/rank/mem.h \
	runtime/rank/templates.c \
	runtime/rank/templates.h \
	runtime/rank/view.c \
	runtime/rank/view.h \
	runtime/search/ranking.c \
	runtime/search/ranking.h \
	runtime/term/bag.c \
	runtime/term/bag.h \
	runtime/term/constraints.c \
	runtime/term/description.c \
	runtime/term/description.h \
	runtime/term/formula.c \
	runtime/term/formula.h \
	runtime/term/formula_text.c \
	runtime/term/graph_compiler.c \
	runtime/term/graph_compiler.h \
	runtime/term/heap.c \
	runtime/term/heap.h \
	runtime/term/hierarchy.c \
	runtime/term/mrs.c \
	runtime/term/mrs.h \
	runtime/term/mrs_reader.c \
	runtime/term/print.c \
	runtime/term/program.c \
	runtime/term/program.h \
	runtime/term/program_compiler.c \
	runtime/term/reader.c \
	runtime/term/reader.h \
	runtime/term/reducer.h \
	runtime/term/snapshot.c \
	runtime/term/snapshot.h \
	runtime/term/subsumption.c \
	runtime/term/term.c \
	runtime/term/term.h \
	runtime/term/type_features.c \
	runtime/term/typed.c \
	runtime/term/types.h \
	runtime/train/fitting.c \
	runtime/train/likelihood.c \
	runtime/train/online.c \
	runtime/train/rule_weights.c \
	runtime/train/rule_weights.h \
	runtime/train/serialise.c \
	runtime/train/training.c \
	runtime/train/training.h \
	runtime/train/tuning.c \
	runtime/train/tuning.h \
	runtime/vm/access.c \
	runtime/vm/bytecode.h \
	runtime/vm/call.c \
	runtime/vm/compare.c \
	runtime/vm/disassemble.c \
	runtime/vm/error.c \
	runtime/vm/execute.c \
	runtime/vm/map.c \
	runtime/vm/match.c \
	runtime/vm/number.c \
	runtime/vm/number.h \
	runtime/vm/object.c \
	runtime/vm/pages.c \
	runtime/vm/show.c \
	runtime/vm/splice.c \
	runtime/vm/term_value.c \
	runtime/vm/term_value.h \
	runtime/vm/value.h \
	runtime/vm/vm.c \
	runtime/vm/vm.h

STDLIB = \
	stdlib/commands/annotate.vlot \
	stdlib/commands/assignment.vlot \
	stdlib/commands/batch.vlot \
	stdlib/commands/causes.vlot \
	stdlib/commands/check.vlot \
	stdlib/commands/check_text.vlot \
	stdlib/commands/choice.vlot \
	stdlib/commands/cnf.vlot \
	stdlib/commands/comparison.vlot \
	stdlib/commands/compress.vlot \
	stdlib/commands/convert.vlot \
	stdlib/commands/downloads.vlot \
	stdlib/commands/eval.vlot \
	stdlib/commands/eval_html.vlot \
	stdlib/commands/feedback.vlot \
	stdlib/commands/fuse.vlot \
	stdlib/commands/grade.vlot \
	stdlib/commands/grade_html.vlot \
	stdlib/commands/grade_output.vlot \
	stdlib/commands/grammar_files.vlot \
	stdlib/commands/libvlot.vlot \
	stdlib/commands/opinions.vlot \
	stdlib/commands/paraphrase.vlot \
	stdlib/commands/python.vlot \
	stdlib/commands/round_trip.vlot \
	stdlib/commands/sandbox.vlot \
	stdlib/commands/score.vlot \
	stdlib/commands/submissions.vlot \
	stdlib/commands/suite_run.vlot \
	stdlib/commands/suite_table.vlot \
	stdlib/commands/suite_tsdb.vlot \
	stdlib/commands/train.vlot \
	stdlib/commands/tune.vlot \
	stdlib/commands/watermark.vlot \
	stdlib/grammars/dutch/adjective_phrases.vlot \
	stdlib/grammars/dutch/adverbs.vlot \
	stdlib/grammars/dutch/auxiliaries.vlot \
	stdlib/grammars/dutch/clauses.vlot \
	stdlib/grammars/dutch/clusters.vlot \
	stdlib/grammars/dutch/coordination.vlot \
	stdlib/grammars/dutch/dutch.vlot \
	stdlib/grammars/dutch/extraposition.vlot \
	stdlib/grammars/dutch/frames.vlot \
	stdlib/grammars/dutch/guesses.vlot \
	stdlib/grammars/dutch/inflection.vlot \
	stdlib/grammars/dutch/middle_field.vlot \
	stdlib/grammars/dutch/names.vlot \
	stdlib/grammars/dutch/noun_phrases.vlot \
	stdlib/grammars/dutch/numbers.vlot \
	stdlib/grammars/dutch/prepositions.vlot \
	stdlib/grammars/dutch/pronouns.vlot \
	stdlib/grammars/dutch/signature.vlot \
	stdlib/grammars/dutch/spelling.vlot \
	stdlib/grammars/dutch/subordination.vlot \
	stdlib/grammars/dutch/tables.vlot \
	stdlib/grammars/dutch/text.vlot \
	stdlib/grammars/dutch/treebank.vlot \
	stdlib/grammars/dutch/words/adjectives.vlot \
	stdlib/grammars/dutch/words/nouns.vlot \
	stdlib/grammars/dutch/words/verbs.vlot \
	stdlib/grammars/english/adjectives.vlot \
	stdlib/grammars/english/adverbs.vlot \
	stdlib/grammars/english/auxiliaries.vlot \
	stdlib/grammars/english/clauses.vlot \
	stdlib/grammars/english/comparatives.vlot \
	stdlib/grammars/english/coordination.vlot \
	stdlib/grammars/english/copula.vlot \
	stdlib/grammars/english/determiners.vlot \
	stdlib/grammars/english/ellipsis.vlot \
	stdlib/grammars/english/english.vlot \
	stdlib/grammars/english/entries.vlot \
	stdlib/grammars/english/guesses.vlot \
	stdlib/grammars/english/infinitives.vlot \
	stdlib/grammars/english/inflection.vlot \
	stdlib/grammars/english/names.vlot \
	stdlib/grammars/english/noun_phrases.vlot \
	stdlib/grammars/english/numbers.vlot \
	stdlib/grammars/english/passives.vlot \
	stdlib/grammars/english/pronouns.vlot \
	stdlib/grammars/english/questions.vlot \
	stdlib/grammars/english/relatives.vlot \
	stdlib/grammars/english/subordination.vlot \
	stdlib/grammars/english/text.vlot \
	stdlib/grammars/english/times.vlot \
	stdlib/grammars/english/treebank.vlot \
	stdlib/grammars/english/types.vlot \
	stdlib/grammars/english/utterances.vlot \
	stdlib/grammars/english/verb_phrases.vlot \
	stdlib/grammars/english/verbs.vlot \
	stdlib/grammars/english/words/adjectives.vlot \
	stdlib/grammars/english/words/adverbs.vlot \
	stdlib/grammars/english/words/nouns.vlot \
	stdlib/grammars/english/words/verbs.vlot \
	stdlib/grammars/spelling.vlot \
	stdlib/lib/avm.vlot \
	stdlib/lib/brackets.vlot \
	stdlib/lib/charts.vlot \
	stdlib/lib/conllu.vlot \
	stdlib/lib/corpus.vlot \
	stdlib/lib/dot.vlot \
	stdlib/lib/draw.vlot \
	stdlib/lib/fluency.vlot \
	stdlib/lib/html.vlot \
	stdlib/lib/local_trees.vlot \
	stdlib/lib/metrics.vlot \
	stdlib/lib/prelude.vlot \
	stdlib/lib/ranking.vlot \
	stdlib/lib/semantics.vlot \
	stdlib/lib/suite.vlot \
	stdlib/repl/playground.vlot \
	stdlib/repl/repl.vlot \
	stdlib/repl/repl_grammar.vlot \
	stdlib/repl/repl_inspect.vlot \
	stdlib/repl/repl_search.vlot \
	stdlib/repl/repl_state.vlot

# What flex and bison write gets fewer warnings. It is part of the tarball, which so needs neither.
libgenerated_la_CFLAGS = $(COMMON_CFLAGS)
libgenerated_la_SOURCES = $(BUILT_SOURCES)
nodist_libgenerated_la_SOURCES = stdlib/embedded.c
BUILT_SOURCES = lang/syntax/parser.c lang/syntax/parser.h lang/syntax/scanner.c
MAINTAINERCLEANFILES = $(BUILT_SOURCES)
CLEANFILES = stdlib/embedded.c vlot.1

lang/syntax/parser.c: lang/syntax/parser.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall $(WERROR) --defines=lang/syntax/parser.h -o $@ $<

lang/syntax/parser.h: lang/syntax/parser.y | lang/syntax/parser.c
	$(AM_V_at)test -f $@ || $(BISON) --defines=$@ -o lang/syntax/parser.c $<

lang/syntax/scanner.c: lang/syntax/scanner.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<

stdlib/embedded.c: stdlib/embed.sh $(STDLIB)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ > $@.part && mv $@.part $@

nodist_man1_MANS = vlot.1
vlot.1: vlot$(EXEEXT)
	$(AM_V_GEN)./vlot help --man > $@.part && mv $@.part $@

pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = vlot.pc
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = editors/bash/vlot
vimdir = $(datadir)/vim/vimfiles
vimsyntaxdir = $(vimdir)/syntax
dist_vimsyntax_DATA = editors/vim/syntax/vlot.vim
vimdetectdir = $(vimdir)/ftdetect
dist_vimdetect_DATA = editors/vim/ftdetect/vlot.vim
dist_doc_DATA = LICENSE NEWS.md README.md

# They stand beside the README, so that its links hold.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	cd $(srcdir) && cp -R doc editors examples '$(DESTDIR)$(docdir)'
	chmod -R u+w,a+rX '$(DESTDIR)$(docdir)'

uninstall-local:
	for folder in doc editors examples; do rm -rf '$(DESTDIR)$(docdir)'/$$folder; done

check_PROGRAMS = tests/unit/run
tests_unit_run_LDADD = libcore.la $(CMOCKA_LIBS)
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_run_SOURCES = \
	tests/unit/feature_grammar_test.c \
	tests/unit/k_best_test.c \
	tests/unit/language_test.c \
	tests/unit/main.c \
	tests/unit/memory_test.c \
	tests/unit/naive_grammar.c \
	tests/unit/naive_grammar.h \
	tests/unit/naive_term.c \
	tests/unit/naive_term.h \
	tests/unit/plain_grammar_test.c \
	tests/unit/support.c \
	tests/unit/support.h \
	tests/unit/terms_test.c

# For the `run` beside each.
EXTRA_PROGRAMS = tests/fuzz/harness tests/sweep/vlot
SWEPT = arena_open arena_defer arena_allocate arena_zeroed arena_copy arena_string vector_grow \
	memory_resize object_create pthread_create
tests_sweep_vlot_LDFLAGS = $(SWEPT:%=-Wl,--wrap=%)
tests_sweep_vlot_LDADD = $(vlot_OBJECTS) $(vlot_LDADD)
tests_sweep_vlot_DEPENDENCIES = $(vlot_OBJECTS) libcore.la
tests_sweep_vlot_SOURCES = tests/sweep/sweeper.c
tests_fuzz_harness_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_harness_LDADD = libcore.la
tests_fuzz_harness_SOURCES = tests/fuzz/harness.c

include playground/rules.am

check-local: all-am $(check_PROGRAMS)
	$(srcdir)/tests/run .

EXTRA_DIST = lang/syntax/parser.y lang/syntax/scanner.l stdlib/embed.sh $(STDLIB) \
	quickstart doc editors examples tests $(PLAYGROUND)

# Automake copies those folders from the build too.
dist-hook:
	cd '$(distdir)' && chmod -R u+w tests && rm -f $(check_PROGRAMS) $(EXTRA_PROGRAMS) && \
		find tests '(' -name '*.o' -o -name .deps -o -name .libs -o -name .dirstamp ')' -prune -exec rm -rf {} +
