/*
 * paraphrase GRAMMAR SENTENCE [LANGUAGE_MODEL]
 * To build it: cc paraphrase.c $(pkg-config --cflags --libs vlot) -o paraphrase
 */
#include <stdio.h>
#include <stdlib.h>
#include <vlot.h>

enum { MOST_PARAPHRASES = 5 };

static bool paraphrase(Vlot *vlot, const char *sentence) {
    const VlotResults *parses = vlot_parse(vlot, sentence, 1);
    if (parses == NULL) {
        return false;
    }
    if (parses->count == 0) {
        puts("no parse");
        return true;
    }
    const VlotResults *results = vlot_generate(vlot, parses->items[0].meaning, MOST_PARAPHRASES);
    for (size_t i = 0; results != NULL && i < results->count; i++) {
        printf("%.2f\t%s\n", results->items[i].score, results->items[i].text);
    }
    return results != NULL;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: paraphrase GRAMMAR SENTENCE [LANGUAGE_MODEL]\n", stderr);
        return EXIT_FAILURE;
    }
    Vlot *vlot = vlot_open();
    if (vlot == NULL) {
        return EXIT_FAILURE;
    }
    const bool is_done =
        vlot_load(vlot, argv[1]) && vlot_rank(vlot, argv[3], NULL) && paraphrase(vlot, argv[2]);
    if (!is_done) {
        fputs(vlot_error(vlot), stderr);
    }
    vlot_close(vlot);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
