package dev.granary.coordinator.rest;

import com.google.common.primitives.Ints;
import dev.granary.coordinator.auth.ApiTokens;
import dev.granary.coordinator.auth.Caller;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.vertx.core.json.JsonObject;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** {@code /v1/api-tokens}. */
public final class ApiTokensEndpoint {
    private static final String DEFAULT_DAYS = "90";

    private final ApiTokens tokens;

    public ApiTokensEndpoint(ApiTokens tokens) {
        this.tokens = tokens;
    }

    void create(Exchange exchange, Caller caller) {
        Map<String, String> query = exchange.queryParameters();
        Integer days = Ints.tryParse(query.getOrDefault("days", DEFAULT_DAYS));
        if (days == null || !Set.of("days").containsAll(query.keySet())) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "The only query parameter is days, a whole number");
        }
        ApiTokens.Issued token = tokens.issue(caller, nameOf(exchange), days);
        exchange.reply(
                201,
                JsonObject.of(
                        "token",
                        token.text(),
                        "expires",
                        token.expires().truncatedTo(ChronoUnit.SECONDS).toString()));
    }

    void delete(Exchange exchange, Caller caller) {
        tokens.delete(caller, nameOf(exchange));
        exchange.reply(204, null);
    }

    private static String nameOf(Exchange exchange) {
        return Objects.requireNonNull(exchange.context().pathParam("name"));
    }
}
