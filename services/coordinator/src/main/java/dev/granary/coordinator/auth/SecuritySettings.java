package dev.granary.coordinator.auth;

import com.google.common.base.Splitter;
import dev.granary.coordinator.link.AllowedHosts;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.encryption.KeyFile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings that say who may get in, and where to.
 *
 * @param passwordRounds the cost of the hashes that are made from now on
 * @param unprotect a schema whose protection ends when the coordinator starts
 * @param functions the folder of the jars of table functions, if it is not the usual one
 */
public record SecuritySettings(
        IdentityProvider.@Nullable Settings provider,
        AllowedHosts linkHosts,
        int passwordRounds,
        @Nullable String unprotect,
        KeyFile keyFile,
        @Nullable Path functions) {
    public static SecuritySettings of(Function<String, Optional<String>> settings) {
        return new SecuritySettings(
                settings.apply("granary.oidc.issuer")
                        .map(issuer -> new IdentityProvider.Settings(
                                issuer,
                                settings.apply("granary.oidc.audience")
                                        .orElseThrow(
                                                () -> new GranaryException(
                                                        ErrorCode.INVALID_CONFIGURATION,
                                                        "Set granary.oidc.audience too, or tokens for any application would be taken")),
                                settings.apply("granary.oidc.user-claim").orElse("sub")))
                        .orElse(null),
                new AllowedHosts(Splitter.on(',')
                        .trimResults()
                        .omitEmptyStrings()
                        .splitToList(settings.apply(AllowedHosts.SETTING).orElse(""))),
                settings.apply("granary.password-rounds")
                        .map(SecuritySettings::rounds)
                        .orElse(Passwords.ROUNDS),
                settings.apply("granary.unprotect-schema").orElse(null),
                KeyFile.of(settings),
                settings.apply("granary.functions").map(Path::of).orElse(null));
    }

    private static int rounds(String text) {
        if (!text.matches("[1-9][0-9]{3,7}")) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "granary.password-rounds must be a whole number from 1000 to 99999999");
        }
        return Integer.parseInt(text);
    }
}
