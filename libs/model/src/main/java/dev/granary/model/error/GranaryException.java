package dev.granary.model.error;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one error type. Its message is written for the user; anything else belongs in the cause, which is only logged. */
public final class GranaryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;
    private final transient @Nullable Position position;
    private @Nullable Duration retryAfter;

    public GranaryException(ErrorCode code, String message) {
        this(code, message, null, null);
    }

    public GranaryException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, null, cause);
    }

    public GranaryException(ErrorCode code, String message, @Nullable Position position, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.position = position;
    }

    /** Passes a Granary error through, and hides the text of any other behind {@link ErrorCode#INTERNAL_ERROR}. */
    public static GranaryException from(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof GranaryException known) {
                return known;
            }
        }
        return new GranaryException(
                ErrorCode.INTERNAL_ERROR, "Granary hit an internal error; the server's log has the details", failure);
    }

    /** A refusal that says in how many whole seconds it is worth trying again. */
    public static GranaryException tryLater(ErrorCode code, String reason, Duration wait) {
        long seconds = Math.max(1, wait.plusMillis(999).toSeconds());
        GranaryException refusal = new GranaryException(code, "%s; try again in %d s".formatted(reason, seconds));
        refusal.retryAfter = Duration.ofSeconds(seconds);
        return refusal;
    }

    public @Nullable Duration retryAfter() {
        return retryAfter;
    }

    public ErrorCode code() {
        return code;
    }

    public @Nullable Position position() {
        return position;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }

    /** This error at the given position, unless it already has a more exact one. */
    public GranaryException orAt(Position fallback) {
        return position != null ? this : at(fallback);
    }

    public GranaryException at(Position where) {
        GranaryException placed = new GranaryException(code, getMessage(), where, getCause());
        placed.retryAfter = retryAfter;
        return placed;
    }
}
