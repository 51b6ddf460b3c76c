# Installing and packaging. The programs keep their plain names in libexec, where the pipelines
# find them, and bin has links to them, named after PROGRAM_PREFIX.

PREFIX ?= /usr/local
PROGRAM_PREFIX ?=
ROOT = $(DESTDIR)$(PREFIX)
# What a filter of the user's own includes, and so all that is installed, with what these include.
FILTER_HEADERS := base/memory.h cli/report.h stream/filter.h table/groups.h
PUBLIC_HEADERS = $(sort $(filter lib/%.h,$(shell $(CC) $(LANGUAGE) -MM $(FILTER_HEADERS:%=lib/%))))
OTHER_PAGES := $(patsubst $(BUILD)/%,%,$(filter-out %.1,$(PAGES)))
COMPLETIONS = $(ROOT)/share/bash-completion/completions

.PHONY: install uninstall dist deb

# The library as one object, in which only what the public headers declare is visible, so that its
# other names cannot clash with a user's.
$(BUILD)/public/libpeck.o: $(BUILD)/libpeck.a
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) -E -P $(FILTER_HEADERS:%=-include %) -x c /dev/null | \
		grep -oE '[A-Za-z_][A-Za-z0-9_]*' >$(@D)/words
	@nm --defined-only --extern-only --format=just-symbols $< | grep -Fx -f $(@D)/words >$(@D)/symbols
	@$(LD) -r -o $@ $$(sed 's/^/-u /' $(@D)/symbols) $<
	@objcopy --keep-global-symbols=$(@D)/symbols $@

$(BUILD)/public/libpeck.a: $(BUILD)/public/libpeck.o

install: all $(BUILD)/public/libpeck.a
	install -d "$(ROOT)/bin" "$(ROOT)/share/man/man1" "$(ROOT)/lib/pkgconfig" "$(COMPLETIONS)"
	install -D -t "$(ROOT)/libexec/peck" $(PROGRAMS)
	install -D -m 644 -t "$(ROOT)/share/peck" tools/completion.bash
	install -D -m 644 -t "$(ROOT)/share/doc/peck" README.md CHANGELOG.md CONTRIBUTING.md LICENSE
	cp -R models pipelines examples "$(ROOT)/share/peck"
	cp -R docs "$(ROOT)/share/doc/peck"
	chmod -R a+rX "$(ROOT)/share/peck" "$(ROOT)/share/doc/peck"
	set -e; for name in $(NAMES); do \
		ln -sf ../libexec/peck/$$name "$(ROOT)/bin/$(PROGRAM_PREFIX)$$name"; \
		ln -sf ../../peck/completion.bash "$(COMPLETIONS)/$(PROGRAM_PREFIX)$$name"; \
		install -m 644 $(BUILD)/man/man1/$$name.1 \
			"$(ROOT)/share/man/man1/$(PROGRAM_PREFIX)$$name.1"; \
	done
	set -e; for page in $(OTHER_PAGES); do \
		install -D -m 644 $(BUILD)/$$page "$(ROOT)/share/$$page"; \
	done
	set -e; for header in $(PUBLIC_HEADERS:lib/%=%); do \
		install -D -m 644 lib/$$header "$(ROOT)/include/peck/$$header"; \
	done
	install -m 644 $(BUILD)/public/libpeck.a "$(ROOT)/lib"
	sed -e 's/@VERSION@/$(VERSION)/' -e 's|@LIBRARIES@|$(LIBRARIES)|' tools/peck.pc.in \
		>"$(ROOT)/lib/pkgconfig/peck.pc"
	chmod 644 "$(ROOT)/lib/pkgconfig/peck.pc"

uninstall:
	for name in $(NAMES:%=$(PROGRAM_PREFIX)%); do \
		rm -f "$(ROOT)/bin/$$name" "$(COMPLETIONS)/$$name" "$(ROOT)/share/man/man1/$$name.1"; \
	done
	rm -f $(OTHER_PAGES:%="$(ROOT)/share/%") "$(ROOT)/lib/libpeck.a" "$(ROOT)/lib/pkgconfig/peck.pc"
	rm -rf "$(ROOT)/libexec/peck" "$(ROOT)/share/peck" "$(ROOT)/share/doc/peck" \
		"$(ROOT)/include/peck"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=peck-$(VERSION)/ --output=$(BUILD)/peck-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/peck PREFIX=/usr
	tools/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
