package dev.granary.coordinator.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.granary.model.catalog.Account;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.AccountChange;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.catalog.Catalog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Tokens that last until they expire, are deleted, or their user's password is set. The catalog keeps only their digests. */
public final class ApiTokens {
    static final String PREFIX = "granary_";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,127}");
    private static final int MAX_DAYS = 3650;

    /** The text is not kept, and cannot be shown again. */
    public record Issued(String text, Instant expires) {}

    private final Catalog catalog;
    private final InstantSource clock;

    public ApiTokens(Catalog catalog, InstantSource clock) {
        this.catalog = catalog;
        this.clock = clock;
    }

    public Issued issue(Caller caller, String name, int days) {
        if (caller.method() != Caller.Method.PASSWORD && caller.method() != Caller.Method.OIDC) {
            throw Authenticator.refused("A token cannot make another; give a password");
        } else if (!NAME.matcher(name).matches() || days < 1 || days > MAX_DAYS) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "A token's name has up to 128 letters, digits, dots, hyphens and underscores, and it lasts from 1 to "
                            + MAX_DAYS + " days");
        }
        String text = PREFIX + Secrets.encodeName(caller.user()) + "." + Secrets.randomText() + Secrets.randomText();
        Instant now = clock.instant();
        Instant expires = now.plus(Duration.ofDays(days));
        commit(new AccountChange.AddToken(
                caller.user(),
                new Account.Token(
                        name, digest(text, caller.credential()), now.toEpochMilli(), expires.toEpochMilli())));
        return new Issued(text, expires);
    }

    public void delete(Caller caller, String name) {
        commit(new AccountChange.DropToken(caller.user(), name));
    }

    /** A token has too much chance in it to be guessed, so a quick hash is enough. */
    static String digest(String text, String credential) {
        return Hashing.sha256().hashString(text + credential, UTF_8).toString();
    }

    private void commit(Change change) {
        catalog.commit(new Commit(UUID.randomUUID().toString(), "", List.of(), List.of(change), Map.of()));
    }
}
