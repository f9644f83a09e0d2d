#include "runtime/checkpoint/summons.h"

bool summons_ask_and_wait(Summons *summons) {
    pthread_mutex_lock(&summons->lock);
    uint64_t request = ++summons->asked;
    while (summons->answered < request && !summons->over) pthread_cond_wait(&summons->changed, &summons->lock);
    bool answered = summons->answered >= request;
    pthread_mutex_unlock(&summons->lock);
    return answered;
}

void summons_answer(Summons *summons, uint64_t request) {
    pthread_mutex_lock(&summons->lock);
    if (request > summons->answered) summons->answered = request;
    pthread_cond_broadcast(&summons->changed);
    pthread_mutex_unlock(&summons->lock);
}

void summons_end(Summons *summons) {
    pthread_mutex_lock(&summons->lock);
    summons->over = true;
    pthread_cond_broadcast(&summons->changed);
    pthread_mutex_unlock(&summons->lock);
}
