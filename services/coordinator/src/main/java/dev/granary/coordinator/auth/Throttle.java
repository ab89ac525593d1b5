package dev.granary.coordinator.auth;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Spaces out the different passwords that one address tries for one user. No account is ever locked by it: other addresses,
 * tokens and connections that have signed in are not slowed, and the right password only waits for its turn.
 */
final class Throttle {
    static final int FREE_GUESSES = 5;
    static final Duration INTERVAL = Duration.ofSeconds(2);
    static final Duration MAX_WAIT = Duration.ofSeconds(6);

    private record Source(String user, String address) {}

    private record Guess(Source source, HashCode password) {}

    private final LongSupplier nanoTime;
    private final Consumer<Duration> sleep;
    private final HashFunction keyed = Hashing.hmacSha256(Secrets.randomBytes(32));

    /** When each source will have paid for its wrong guesses. */
    private final Map<Source, Long> paidAt = forAWhile();

    /** A client that keeps sending an old password is not guessing. */
    private final Map<Guess, Boolean> wrong = forAWhile();

    private final Map<Guess, CompletableFuture<Boolean>> running = new ConcurrentHashMap<>();
    private final Map<Object, Guess> provenOn = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Guess>build()
            .asMap();

    Throttle(LongSupplier nanoTime, Consumer<Duration> sleep) {
        this.nanoTime = nanoTime;
        this.sleep = sleep;
    }

    /** Whether a password is right. It is charged for before it is checked, or guesses sent at once would all be free. */
    boolean check(String user, String password, Origin origin, BooleanSupplier matches) {
        Guess guess = new Guess(new Source(user, origin.address()), keyed.hashUnencodedChars(password));
        // Any other guess ends the exemption, since a proxy may share its connection with a stranger.
        boolean proven = guess.equals(provenOn.remove(origin.connection()));
        boolean right = (proven && matches.getAsBoolean()) || shared(guess, matches);
        if (right) {
            provenOn.put(origin.connection(), guess);
        }
        return right;
    }

    /** Requests that bring the same password at the same time take one turn. */
    private boolean shared(Guess guess, BooleanSupplier matches) {
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        CompletableFuture<Boolean> other = running.putIfAbsent(guess, own);
        if (other == null) {
            try {
                own.complete(inTurn(guess, matches));
            } catch (RuntimeException | Error failure) {
                own.completeExceptionally(failure);
            } finally {
                running.remove(guess);
            }
        }
        try {
            return Objects.requireNonNullElse(other, own).join();
        } catch (CompletionException failure) {
            throw GranaryException.from(failure);
        }
    }

    private boolean inTurn(Guess guess, BooleanSupplier matches) {
        Duration wait = charge(guess.source);
        if (!wait.isZero()) {
            sleep.accept(wait);
        }
        boolean right = matches.getAsBoolean();
        if (right || wrong.put(guess, true) != null) {
            paidAt.computeIfPresent(guess.source, (source, time) -> time - INTERVAL.toNanos());
        }
        return right;
    }

    private Duration charge(Source source) {
        long now = nanoTime.getAsLong();
        long paid = paidAt.compute(source, (same, time) -> {
            long next = now + (time == null ? 0 : Math.max(time - now, 0)) + INTERVAL.toNanos();
            if (waitFor(next - now).compareTo(MAX_WAIT) > 0) {
                throw GranaryException.tryLater(
                        ErrorCode.TOO_MANY_GUESSES,
                        "Too many wrong passwords for this user have come from this address",
                        waitFor(next - now));
            }
            return next;
        });
        return waitFor(paid - now);
    }

    private static Duration waitFor(long debtNanos) {
        return Duration.ofNanos(Math.max(debtNanos - FREE_GUESSES * INTERVAL.toNanos(), 0));
    }

    private static <K, V> Map<K, V> forAWhile() {
        return Caffeine.newBuilder()
                .maximumSize(100_000)
                .expireAfterAccess(Duration.ofMinutes(10))
                .executor(Runnable::run)
                .<K, V>build()
                .asMap();
    }
}
