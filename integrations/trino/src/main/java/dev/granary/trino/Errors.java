package dev.granary.trino;

import dev.granary.model.error.GranaryException;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.function.Supplier;

/** Puts Granary's errors into Trino's terms. */
final class Errors {
    private static final ErrorCode UNAVAILABLE = new ErrorCode(0x4752_0000, "GRANARY_UNAVAILABLE", ErrorType.EXTERNAL);

    private Errors() {}

    static <T> T translating(Supplier<T> call) {
        try {
            return call.get();
        } catch (GranaryException failure) {
            throw new TrinoException(codeOf(failure), "Granary: " + failure.getMessage(), failure);
        }
    }

    private static ErrorCodeSupplier codeOf(GranaryException failure) {
        return switch (failure.code()) {
            case NOT_AUTHENTICATED, ACCOUNT_LOCKED, NO_CREATE_SESSION, INSUFFICIENT_PRIVILEGES ->
                StandardErrorCode.PERMISSION_DENIED;
            case TABLE_NOT_FOUND -> StandardErrorCode.TABLE_NOT_FOUND;
            case NOT_SUPPORTED -> StandardErrorCode.NOT_SUPPORTED;
            default ->
                switch (failure.code().fault()) {
                    case USER -> StandardErrorCode.GENERIC_USER_ERROR;
                    case CONFLICT -> StandardErrorCode.TRANSACTION_CONFLICT;
                    case UNAVAILABLE, INTERNAL -> () -> UNAVAILABLE;
                };
        };
    }
}
