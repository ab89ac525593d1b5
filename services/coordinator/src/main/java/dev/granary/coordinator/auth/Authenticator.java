package dev.granary.coordinator.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.auth.Caller.Method;
import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.AuditRecord;
import dev.granary.model.security.Rights;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.sql.parse.Syntax;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the user behind an Authorization header, and issues bearer tokens. */
public final class Authenticator {
    public static final Duration TOKEN_LIFE = Duration.ofHours(1);

    /** So that most requests make no call to the catalog here. Each statement checks its caller again, in its own snapshot. */
    private static final Duration USERS_LIFE = Duration.ofSeconds(1);

    private static final Pattern TOKEN = Pattern.compile("([A-Za-z0-9_-]+)\\.([0-9]{1,18})\\.[0-9a-f]+");
    private static final Pattern API_TOKEN = Pattern.compile(ApiTokens.PREFIX + "([A-Za-z0-9_-]+)\\.[0-9a-f]+");

    private static final Pattern QUOTED = Pattern.compile("\".+\"");

    private record Users(Snapshot snapshot, long readAt) {}

    private final Catalog catalog;
    private final Passwords passwords;
    private final LongSupplier nanoTime;
    private final InstantSource clock;
    private final String unknownUserHash;
    private final TokenKeys keys;
    private final Throttle throttle;
    private final @Nullable IdentityProvider provider;
    private final Consumer<AuditRecord> audit;
    private volatile @Nullable Users users;

    /** Takes the tokens of every authenticator that has the same {@code tokenSecret}. */
    public Authenticator(
            Catalog catalog,
            Passwords passwords,
            String tokenSecret,
            @Nullable IdentityProvider provider,
            Consumer<AuditRecord> audit,
            LongSupplier nanoTime,
            InstantSource clock) {
        this.catalog = catalog;
        this.passwords = passwords;
        this.provider = provider;
        this.audit = audit;
        this.nanoTime = nanoTime;
        this.clock = clock;
        this.keys = new TokenKeys(passwords, tokenSecret);
        this.throttle = new Throttle(nanoTime, Uninterruptibles::sleepUninterruptibly);
        this.unknownUserHash = passwords.unmatchable();
    }

    /** The user whose password or token the header holds, and who may have a session. */
    public Caller authenticate(@Nullable String authorization, Origin origin) {
        String token = credentials(authorization, "Bearer ");
        String basic = credentials(authorization, "Basic ");
        if (token != null) {
            Matcher api = API_TOKEN.matcher(token);
            Matcher issued = TOKEN.matcher(token);
            if (api.matches()) {
                return signIn(
                        nameIn(api),
                        Method.API_TOKEN,
                        origin,
                        name -> inEither(known -> byApiToken(known, name, token, origin)));
            } else if (issued.matches() || provider == null) {
                return signIn(
                        issued.matches() ? nameIn(issued) : "",
                        Method.TOKEN,
                        origin,
                        name -> inEither(known -> byToken(known, name, token, origin)));
            }
            IdentityProvider trusted = provider;
            return signIn("", Method.OIDC, origin, unnamed -> byGlobalName(trusted.globalNameIn(token), origin));
        } else if (basic == null) {
            throw refused("Give a user name and password with Basic authentication");
        }
        String pair = decode(Base64.getDecoder(), basic);
        int colon = pair.indexOf(':');
        if (colon < 0) {
            throw refused("Basic credentials must be user:password in Base64");
        }
        String written = pair.substring(0, Math.min(colon, 2 * Syntax.MAX_NAME_LENGTH));
        String user = QUOTED.matcher(written).matches()
                ? written.substring(1, written.length() - 1)
                : written.toUpperCase(Locale.ROOT);
        return signIn(user, Method.PASSWORD, origin, name -> byPassword(name, pair.substring(colon + 1), origin));
    }

    /** For a request that runs no statement, and so has no later check. */
    public void catchUp() {
        latest();
    }

    /** The caller's rights as of the last look at the catalog. */
    public Rights rightsOf(Caller caller) {
        return caller.rightsIn(recent());
    }

    /** Only a password gets a token, so that a stolen token cannot renew itself. */
    public String issueToken(Caller caller) {
        if (caller.method() != Method.PASSWORD) {
            throw refused("Give a user name and password with Basic authentication");
        }
        return token(
                new User(caller.user(), caller.credential()),
                clock.instant().plus(TOKEN_LIFE).getEpochSecond());
    }

    private Caller signIn(String claimed, Method method, Origin origin, Function<String, Caller> check) {
        String user = claimed;
        try {
            Caller caller = check.apply(claimed);
            user = caller.user();
            inEither(caller::rightsIn);
            audit.accept(caller.did("LOGON", null, null, ""));
            return caller;
        } catch (GranaryException failure) {
            Users known = users;
            // A name that is no user's may be a password that was typed in its place.
            String shown = known != null && known.snapshot.users().containsKey(user) ? user : "";
            audit.accept(Caller.of(shown, method, origin.address(), "").did("LOGON", null, failure.code(), ""));
            throw failure;
        }
    }

    private Caller byPassword(String name, String password, Origin origin) {
        boolean right = throttle.check(
                name,
                password,
                origin,
                () -> passwords.matchedBefore(password, hashOf(recent(), name))
                        || passwords.matches(password, hashOf(latest(), name), origin.address()));
        String hash = hashOf(recent(), name);
        if (!right || !passwords.matches(password, hash, origin.address())) {
            throw refused("The user name or password is wrong");
        }
        // The same password may be set again, with another salt.
        return new Caller(
                name,
                Method.PASSWORD,
                origin.address(),
                hash,
                later -> hashOf(later, name).equals(hash)
                        || passwords.matches(password, hashOf(later, name), origin.address()));
    }

    private String hashOf(Snapshot known, String name) {
        User user = known.users().get(name);
        return user == null ? unknownUserHash : user.passwordHash();
    }

    private Caller byToken(Snapshot known, String name, String token, Origin origin) {
        Matcher parts = TOKEN.matcher(token);
        User user = known.users().get(name);
        if (user != null && parts.matches()) {
            long expiry = Long.parseLong(parts.group(2));
            if (clock.instant().getEpochSecond() < expiry
                    && MessageDigest.isEqual(token(user, expiry).getBytes(UTF_8), token.getBytes(UTF_8))) {
                return Caller.of(name, Method.TOKEN, origin.address(), user.passwordHash());
            }
        }
        throw refused("The token is not valid or has expired; get another from POST /v1/tokens");
    }

    private Caller byApiToken(Snapshot known, String name, String token, Origin origin) {
        Predicate<Snapshot> holds = snapshot -> {
            String digest = ApiTokens.digest(token, Caller.credentialOf(snapshot, name));
            return Account.of(snapshot, name).tokens().stream()
                    .anyMatch(kept -> kept.digest().equals(digest) && clock.millis() < kept.expiresMillis());
        };
        if (!holds.test(known)) {
            throw refused("The API token is not valid or has expired");
        }
        return new Caller(name, Method.API_TOKEN, origin.address(), Caller.credentialOf(known, name), holds);
    }

    private Caller byGlobalName(String globalName, Origin origin) {
        return inEither(known -> Account.withGlobalName(known, globalName)
                .map(account -> Caller.of(
                        account.user(), Method.OIDC, origin.address(), Caller.credentialOf(known, account.user())))
                .orElseThrow(() -> refused("No user is IDENTIFIED GLOBALLY AS '" + globalName + "'")));
    }

    private String token(User user, long expiry) {
        String claim = Secrets.encodeName(user.name()) + "." + expiry;
        return claim + "." + keys.of(user).hashString(claim, UTF_8);
    }

    /** Only the latest snapshot can refuse. */
    private <T> T inEither(Function<Snapshot, T> check) {
        Snapshot known = recent();
        try {
            return check.apply(known);
        } catch (GranaryException perhapsStale) {
            return check.apply(latest());
        }
    }

    private Snapshot recent() {
        Users known = users;
        return known == null || nanoTime.getAsLong() - known.readAt() > USERS_LIFE.toNanos()
                ? latest()
                : known.snapshot;
    }

    private Snapshot latest() {
        long now = nanoTime.getAsLong();
        Snapshot snapshot = catalog.evenIfClosed().snapshot();
        synchronized (this) {
            Users known = users;
            if (known == null || now - known.readAt() >= 0) {
                users = new Users(snapshot, now);
            }
        }
        return snapshot;
    }

    private static String nameIn(Matcher token) {
        return decode(Base64.getUrlDecoder(), token.group(1));
    }

    private static @Nullable String credentials(@Nullable String header, String scheme) {
        return header != null && header.regionMatches(true, 0, scheme, 0, scheme.length())
                ? header.substring(scheme.length()).strip()
                : null;
    }

    private static String decode(Base64.Decoder decoder, String encoded) {
        try {
            return new String(decoder.decode(encoded), UTF_8);
        } catch (IllegalArgumentException malformed) {
            throw refused("The credentials are not valid Base64");
        }
    }

    static GranaryException refused(String message) {
        return new GranaryException(ErrorCode.NOT_AUTHENTICATED, message);
    }
}
