package dev.granary.coordinator.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final AtomicLong now = new AtomicLong();
    private final List<Duration> waits = new ArrayList<>();

    /** Time stands still, as for guesses that are sent all at once. */
    private final Throttle throttle = new Throttle(now::get, waits::add);

    private final Origin connection = new Origin("here", new Object());
    private int checks;

    @Test
    void guessesAreSpacedOutAndThenRefusedUnchecked() {
        flood();
        assertThat(waits).containsExactly(Duration.ofSeconds(2), Duration.ofSeconds(4), Duration.ofSeconds(6));
        assertThat(checks).isEqualTo(Throttle.FREE_GUESSES + 3);
        assertThatThrownBy(() -> attempt("ANN", "right", fresh("here"))).hasMessageContaining("try again in 8 s");
    }

    @Test
    void aFloodKeepsNobodyElseWaitingAndTheOwnerOnlyForATurn() {
        assertThat(attempt("ANN", "right", connection)).isTrue();
        flood();
        waits.clear();
        assertThat(attempt("ANN", "right", connection)).isTrue();
        assertThat(attempt("ANN", "right", fresh("elsewhere"))).isTrue();
        assertThat(attempt("BOB", "right", fresh("here"))).isTrue();
        assertThat(waits).isEmpty();
        now.addAndGet(Throttle.MAX_WAIT.toNanos());
        assertThat(attempt("ANN", "right", fresh("here"))).isTrue();
        assertThat(waits).containsExactly(Throttle.INTERVAL);
    }

    @Test
    void aSharedConnectionGivesNoFreeGuesses() {
        attempt("ANN", "right", connection);
        flood();
        assertThatThrownBy(() -> attempt("ANN", "other", connection)).isInstanceOf(GranaryException.class);
        assertThatThrownBy(() -> attempt("ANN", "right", connection)).isInstanceOf(GranaryException.class);
    }

    @Test
    void anOldPasswordThatIsSentAgainAndAgainIsOneGuess() {
        for (int i = 0; i < 100; i++) {
            assertThat(attempt("ANN", "old", fresh("here"))).isFalse();
            assertThat(attempt("ANN", "right", fresh("here"))).isTrue();
        }
        assertThat(waits).isEmpty();
    }

    private void flood() {
        checks = 0;
        for (int i = 0; i < 100; i++) {
            try {
                attempt("ANN", "guess " + i, fresh("here"));
            } catch (GranaryException refused) {
                assertThat(refused.code()).isEqualTo(ErrorCode.TOO_MANY_GUESSES);
            }
        }
    }

    private boolean attempt(String user, String password, Origin origin) {
        return throttle.check(user, password, origin, () -> {
            checks++;
            return password.equals("right");
        });
    }

    private static Origin fresh(String address) {
        return new Origin(address, new Object());
    }
}
