package dev.granary.coordinator.auth;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jose4j.http.Get;
import org.jose4j.json.JsonUtil;
import org.jose4j.jwa.AlgorithmConstraints.ConstraintType;
import org.jose4j.jwk.HttpsJwks;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jose4j.keys.resolvers.HttpsJwksVerificationKeyResolver;
import org.jose4j.lang.JoseException;

/** Checks the bearer tokens of an OpenID Connect provider, which it first asks for its keys when one arrives. */
public final class IdentityProvider {
    private static final int CLOCK_SKEW_SECONDS = 30;
    private static final int TIMEOUT_MILLIS = 5000;
    private static final Duration KEYS_LIFE = Duration.ofMinutes(10);

    /** Tokens that name unknown keys cannot make it ask more often. */
    private static final Duration KEYS_PAUSE = Duration.ofSeconds(5);

    private static final String[] ALGORITHMS =
            "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA".split(" ", -1);

    /** The user claim is the one that holds a user's global name. */
    public record Settings(String issuer, String audience, String userClaim) {
        public Settings {
            requireSecure(issuer);
        }
    }

    private final Settings settings;
    private final Supplier<JwtConsumer> consumer = Suppliers.memoize(this::discover);

    public IdentityProvider(Settings settings) {
        this.settings = settings;
    }

    /** Whom a valid token is for. */
    String globalNameIn(String token) {
        try {
            String name = consumer.get().processToClaims(token).getStringClaimValue(settings.userClaim);
            if (name != null) {
                return name;
            }
        } catch (InvalidJwtException invalid) {
            if (Throwables.getCausalChain(invalid).stream().anyMatch(cause -> cause instanceof IOException)) {
                throw unreachable(invalid);
            }
            // Its own message holds the token.
            throw Authenticator.refused(
                    invalid.hasExpired()
                            ? "The token has expired"
                            : invalid.hasErrorCode(ErrorCodes.AUDIENCE_INVALID)
                                    ? "The token is for another audience"
                                    : "The token is not one that the identity provider signed");
        } catch (MalformedClaimException notText) {
            // Told below.
        }
        throw Authenticator.refused("The token has no text in its claim " + settings.userClaim);
    }

    private JwtConsumer discover() {
        Get http = new Get();
        http.setConnectTimeout(TIMEOUT_MILLIS);
        http.setReadTimeout(TIMEOUT_MILLIS);
        http.setRetries(0);
        try {
            String described = http.get(settings.issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration")
                    .getBody();
            HttpsJwks keys = new HttpsJwks(
                    requireSecure(String.valueOf(JsonUtil.parseJson(described).get("jwks_uri"))));
            keys.setSimpleHttpGet(http);
            keys.setDefaultCacheDuration(KEYS_LIFE.toSeconds());
            keys.setRefreshReprieveThreshold(KEYS_PAUSE.toMillis());
            return new JwtConsumerBuilder()
                    .setExpectedIssuer(settings.issuer)
                    .setExpectedAudience(settings.audience)
                    .setRequireExpirationTime()
                    .setAllowedClockSkewInSeconds(CLOCK_SKEW_SECONDS)
                    .setJwsAlgorithmConstraints(ConstraintType.PERMIT, ALGORITHMS)
                    .setVerificationKeyResolver(new HttpsJwksVerificationKeyResolver(keys))
                    .build();
        } catch (IOException | JoseException failure) {
            throw unreachable(failure);
        }
    }

    private GranaryException unreachable(Exception cause) {
        return new GranaryException(
                ErrorCode.UNAVAILABLE,
                "The keys of the identity provider " + settings.issuer + " cannot be fetched",
                cause);
    }

    private static String requireSecure(String url) {
        if (!url.matches("https://\\S+|http://(localhost|127\\.0\\.0\\.1)(:[0-9]+)?(/\\S*)?")) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION, "The identity provider and its keys need https URLs, not " + url);
        }
        return url;
    }
}
