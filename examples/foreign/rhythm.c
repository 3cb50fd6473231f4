/* Two measures of how a sentence sounds. Build: cc -shared -fPIC rhythm.c -o librhythm.so */
#include <stdbool.h>
#include <string.h>

int syllables(const char *word);
double end_weight(const char *const *words, int count);

/* Roughly: each run of vowels is one. */
int syllables(const char *word) {
    int count = 0;
    bool was_vowel = false;
    for (const char *letter = word; *letter != '\0'; letter++) {
        const bool is_vowel = strchr("aeiouyAEIOUY", *letter) != NULL;
        count += is_vowel && !was_vowel;
        was_vowel = is_vowel;
    }
    return count;
}

/* From 0 to 1: how late in the sentence its syllables fall. */
double end_weight(const char *const *words, int count) {
    double moment = 0;
    double total = 0;
    for (int i = 0; i < count; i++) {
        moment += syllables(words[i]) * (i + 0.5) / count;
        total += syllables(words[i]);
    }
    return total > 0 ? moment / total : 0;
}
