package dev.granary.coordinator.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.coordinator.auth.Caller;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionsTest {
    private static final Duration IDLE = Duration.ofMinutes(30);

    private final FakeCatalog catalog = new FakeCatalog();
    private final FakeCells cells = new FakeCells();
    private final AtomicLong now = new AtomicLong();
    private final FakePins pins = new FakePins();
    private final Sessions sessions =
            new Sessions(catalog, cells, pins, new Sessions.Limits(2, IDLE, Duration.ZERO), now::get);
    private final Cancellation cancellation = new Cancellation();
    private String id;

    @BeforeEach
    void openWithAWrite() {
        catalog.apply(Tables.create(1, FlashCachePolicy.DEFAULT));
        id = sessions.open(Caller.internal("ADMIN"));
        try (Sessions.Lease lease = resume()) {
            lease.session().transaction().add(Tables.insert(1, 1));
        }
    }

    @Test
    void belongsToItsUser() {
        assertFails(() -> sessions.resume(id, Caller.internal("OTHER"), cancellation), ErrorCode.SESSION_LOST);
        assertFails(() -> sessions.close(id, "OTHER"), ErrorCode.SESSION_LOST);
        assertThat(resume().session().transaction().hasWrites()).isTrue();
    }

    @Test
    void runsOneRequestAtATime() {
        Sessions.Lease first = resume();
        assertFails(this::resume, ErrorCode.SESSION_BUSY);
        first.close();
        assertThat(resume().session()).isSameAs(first.session());
    }

    @Test
    void expiresOnlyWhenIdle() {
        Sessions.Lease longRequest = resume();
        now.addAndGet(2 * IDLE.toNanos());
        sessions.expireIdle();
        longRequest.close();
        sessions.expireIdle();
        assertThat(cells.discarded).isEmpty();

        now.addAndGet(IDLE.toNanos() + 1);
        sessions.expireIdle();
        assertThat(cells.discarded).hasSize(1);
        assertFails(this::resume, ErrorCode.SESSION_LOST);
    }

    @Test
    void closingCancelsTheRequestAndRollsBackAfterIt() {
        Sessions.Lease running = resume();
        sessions.close(id, "ADMIN");
        assertThat(cancellation.isCancelled()).isTrue();
        assertThat(cells.discarded).isEmpty();
        running.close();
        assertThat(cells.discarded).hasSize(1);
    }

    @Test
    void filesStayPinnedFromTheFirstReadToTheEndOfTheRequestThatCommits() {
        assertThat(pins.held).containsExactly(1L);
        try (Sessions.Lease lease = resume()) {
            Transaction transaction = lease.session().transaction();
            List<Long> rounds = new ArrayList<>();
            transaction.commitThrough(commit -> rounds.add(commit.round()));
            transaction.commit();
            assertThat(rounds).containsExactly(1L);
            assertThat(pins.held).containsExactly(1L);
        }
        assertThat(pins.held).isEmpty();
    }

    @Test
    void anEndedSessionPinsNothing() {
        try (Sessions.Lease lease = sessions.single(Caller.internal("ADMIN"))) {
            lease.session().transaction().add(Tables.insert(1, 1));
            assertThat(pins.held).containsExactly(1L, 2L);
        }
        sessions.close(id, "ADMIN");
        assertThat(pins.held).isEmpty();
    }

    @Test
    void theirNumberIsCapped() {
        sessions.open(Caller.internal("ADMIN"));
        assertFails(() -> sessions.open(Caller.internal("ADMIN")), ErrorCode.UNAVAILABLE);
        sessions.close(id, "ADMIN");
        sessions.open(Caller.internal("ADMIN"));
        assertThat(sessions.openCount()).isEqualTo(2);
    }

    private Sessions.Lease resume() {
        return sessions.resume(id, Caller.internal("ADMIN"), cancellation);
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        GranaryException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
    }
}
