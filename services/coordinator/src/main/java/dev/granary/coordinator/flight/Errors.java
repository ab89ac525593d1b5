package dev.granary.coordinator.flight;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import dev.granary.sql.parse.Redaction;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightRuntimeException;
import org.jboss.logging.Logger;

/** Granary's errors as Flight's. */
final class Errors {
    private static final Logger LOG = Logger.getLogger(Errors.class);

    /** A longer one would not fit in the client's limit on trailers. */
    private static final int MAX_MESSAGE_LENGTH = 2000;

    private Errors() {}

    static FlightRuntimeException of(Throwable failure) {
        if (failure instanceof FlightRuntimeException own) {
            return own;
        }
        GranaryException error = GranaryException.from(failure);
        ErrorCode code = error.code();
        if (code.fault() == ErrorCode.Fault.INTERNAL) {
            LOG.error("A Flight call failed", failure);
        }
        Position at = error.position();
        return statusOf(code)
                .withDescription(code
                        + (code.oracleCode() == 0 ? "" : String.format(Locale.ROOT, " (ORA-%05d)", code.oracleCode()))
                        + (at == null ? "" : " at line " + at.line() + ", column " + at.column()) + ": "
                        + Redaction.cut(error.getMessage(), MAX_MESSAGE_LENGTH))
                .toRuntimeException();
    }

    static <T> T translating(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException | Error failure) {
            throw of(failure);
        }
    }

    private static CallStatus statusOf(ErrorCode code) {
        return switch (code) {
            case NOT_AUTHENTICATED, ACCOUNT_LOCKED -> CallStatus.UNAUTHENTICATED;
            case INSUFFICIENT_PRIVILEGES, NO_CREATE_SESSION, POLICY_VIOLATED -> CallStatus.UNAUTHORIZED;
            case TABLE_NOT_FOUND, SESSION_LOST -> CallStatus.NOT_FOUND;
            case NAME_IN_USE -> CallStatus.ALREADY_EXISTS;
            case CANCELLED -> CallStatus.CANCELLED;
            // Clients retry what is unavailable, and this may have landed.
            case COMMIT_UNKNOWN -> CallStatus.UNKNOWN;
            default ->
                switch (code.fault()) {
                    case USER -> CallStatus.INVALID_ARGUMENT;
                    case CONFLICT, UNAVAILABLE -> CallStatus.UNAVAILABLE;
                    case INTERNAL -> CallStatus.INTERNAL;
                };
        };
    }
}
