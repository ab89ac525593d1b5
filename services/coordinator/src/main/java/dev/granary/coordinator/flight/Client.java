package dev.granary.coordinator.flight;

import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.auth.Secrets;
import dev.granary.sql.session.SessionSettings;
import io.grpc.Context;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What lasts between the calls of one signed-in connection. Its statements run in sessions of their own, so they may overlap. */
final class Client {
    static final Context.Key<Client> CURRENT = Context.key("granary.client");

    /** Whether the call came with the token that leads back to its client even over a new connection. */
    static final Context.Key<Boolean> BY_OWN_TOKEN = Context.keyWithDefault("granary.own-token", false);

    /** What its token is made of. */
    final String secret = Secrets.randomText();

    /** Its lasting sessions, which are rolled back when its connection closes. */
    final Set<String> transactions = ConcurrentHashMap.newKeySet();

    final Map<Long, BigDecimal> lastNumbers = new ConcurrentHashMap<>();
    /** How many of its transactions have ended without a commit. */
    final AtomicLong rollbacks = new AtomicLong();

    volatile Caller caller;
    volatile SessionSettings settings = SessionSettings.DEFAULT;

    /** The one that SET TRANSACTION began; empty while each statement commits by itself. */
    volatile String transaction = "";

    Client(Caller caller) {
        this.caller = caller;
    }

    /** The transaction of a call that names this one, or names none. */
    String transactionOr(String named) {
        return named.isEmpty() ? transaction : named;
    }

    static Client current() {
        return Objects.requireNonNull(CURRENT.get());
    }
}
