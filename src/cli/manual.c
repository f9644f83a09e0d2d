// The manual page and the shells' completions. They are printed from the tables of commands and options, so they cannot
// fall behind.
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

static void print_roff(const char *text) {
    for (const char *letter = text; *letter; letter++) {
        bool starts_line = letter == text || letter[-1] == '\n';
        if (starts_line && *letter == '.') fputs("\\&", stdout);
        const char *escape = *letter == '-'    ? "\\-"
                             : *letter == '\\' ? "\\e"
                             : *letter == '\'' ? "\\(aq"
                             : *letter == '`'  ? "\\(ga"
                                               : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*letter);
    }
}

static void print_command_section(const Command *command) {
    printf(".SS %s ", command->name);
    print_roff(operands_of(command));
    putchar('\n');
    print_roff(command->details);
    puts(".PP\n.EX");
    print_roff(command->examples);
    puts(".EE");
}

static void print_option_paragraph(const Option *option) {
    printf(".TP\n\\fB");
    print_roff(option->brief ? option->brief : "");
    printf("%s", option->brief && option->full ? ", " : "");
    print_roff(option->full ? option->full : "");
    printf("\\fR \\fI%s\\fR\n", option->placeholder ? option->placeholder : "");
    print_roff(option->help);
    const char *before = "\n.br\nFor: ";
    for (const Command *const *command = commands; *command; command++) {
        if (!(option->commands & (*command)->bit)) continue;
        printf("%s%s", before, (*command)->name);
        before = ", ";
    }
    putchar('\n');
}

static void print_page(void) {
    printf(".TH HIRUNDO 1 \"\" \"Hirundo %s\"\n", hirundo_version());
    puts(
        ".SH NAME\nhirundo \\- compile, run and tune stream programs\n"
        ".SH SYNOPSIS\n\\fBhirundo\\fR \\fICOMMAND PROGRAM\\fR [\\fIFILE\\fR...] [\\fIOPTION\\fR...]\n"
        ".SH DESCRIPTION\nHirundo compiles streaming SQL (.sql, .cql), SPADE (.dps), StreamIt (.str), Sawzall (.szl) or River\n"
        "(.river) to native code, and finds the fastest equivalent graph by measuring. Every plan gives the same bytes.\n"
        "Results go to stdout, and all else to stderr.\n.SH COMMANDS");
    for (const Command *const *command = commands; *command; command++) print_command_section(*command);
    puts(".SH OPTIONS");
    for (size_t i = 0; i < OPTION_FILE; i++) print_option_paragraph(&options[i]);
    puts(
        ".SH EXIT STATUS\n0 done; 1 the run failed; 2 bad usage or a faulty program.\n"
        ".SH ENVIRONMENT\n.TP\n.B HIRUNDO_CC\nThe C compiler (cc).\n.TP\n.B HIRUNDO_WORKER\nThe program that ranks run.\n"
        ".SH FILES\n.TP\n.I $XDG_CACHE_HOME/hirundo\nCompiled code.\n"
        ".TP\n.I $XDG_STATE_HOME/hirundo/history.db\nPast tuning runs.\n"
        ".SH SEE ALSO\nThe manual and examples, in share/doc/hirundo under the prefix of the installation.");
}

static void print_bash(void) {
    printf(
        "_hirundo() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n    if ((COMP_CWORD == 1)); then\n        words='--help --version");
    for (const Command *const *command = commands; *command; command++) printf(" %s", (*command)->name);
    puts("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    for (const Command *const *command = commands; *command; command++) {
        printf("        %s) words='", (*command)->name);
        for (const Option *option = options; option < options + OPTION_FILE; option++)
            if (option->commands & (*command)->bit) printf(" %s", option->full ? option->full : option->brief);
        puts("' ;;");
    }
    puts(
        "        esac\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\ncomplete -o default -F _hirundo hirundo");
}

// Within single quotes, and for _arguments.
static void print_zsh_text(const char *text) {
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '\'') fputs("'\\'", stdout);
        if (strchr("[]:`$", *letter)) putchar('\\');
        putchar(*letter);
    }
}

static void print_zsh_option(const Option *option, const char *spelling) {
    if (!spelling) return;
    printf(" \\\n        '*%s[", spelling);
    print_zsh_text(option->help);
    printf("]%s'", option->kind == VALUE_NONE ? "" : option->kind == VALUE_TEXT ? ":value:_files" : ":value: ");
}

static void print_zsh(void) {
    printf("#compdef hirundo\nif ((CURRENT == 2)); then\n    local -a names=(");
    for (const Command *const *command = commands; *command; command++) {
        printf("\n        '%s:", (*command)->name);
        print_zsh_text((*command)->summary);
        putchar('\'');
    }
    puts(")\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const Command *const *command = commands; *command; command++) {
        printf("%s)\n    _arguments", (*command)->name);
        for (const Option *option = options; option < options + OPTION_FILE; option++) {
            if (!(option->commands & (*command)->bit)) continue;
            print_zsh_option(option, option->brief);
            print_zsh_option(option, option->full);
        }
        puts(" \\\n        '*:file:_files' ;;");
    }
    puts("esac");
}

bool print_manual(const char *topic) {
    static const struct {
        const char *topic;
        void (*print)(void);
    } manuals[] = {{"man", print_page}, {"bash", print_bash}, {"zsh", print_zsh}};
    for (size_t i = 0; i < sizeof manuals / sizeof *manuals; i++) {
        if (strcmp(topic, manuals[i].topic) != 0) continue;
        manuals[i].print();
        return true;
    }
    return false;
}
