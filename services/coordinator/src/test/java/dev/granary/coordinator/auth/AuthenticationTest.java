package dev.granary.coordinator.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.coordinator.session.FakeCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthenticationTest {
    private static final String WRONG = "The user name or password is wrong";

    private final FakeCatalog catalog = new FakeCatalog();
    private final AtomicLong now = new AtomicLong();
    private final Authenticator authenticator = coordinatorWith("secret");

    @TempDir
    Path data;

    @Test
    void namesIgnoreCaseAndPasswordsDoNot() {
        start("pä:ss");
        assertThat(userOf(authenticator, basic("Admin:pä:ss"))).isEqualTo("ADMIN");
        assertThatThrownBy(() -> userOf(authenticator, basic("admin:PÄ:SS"))).hasMessage(WRONG);
        assertThatThrownBy(() -> userOf(authenticator, basic("nobody:pä:ss"))).hasMessage(WRONG);
        assertThatThrownBy(() -> userOf(authenticator, basic("admin:"))).hasMessage(WRONG);
        assertThatThrownBy(() -> userOf(authenticator, "Basic %%%")).hasMessageContaining("Base64");
        assertThatThrownBy(() -> userOf(authenticator, null)).hasMessageContaining("Basic");
        assertThat(data).isEmptyDirectory();
    }

    @Test
    void repeatedRequestsDoNotCallTheCatalog() {
        start("secret");
        userOf(authenticator, basic("admin:secret"));
        int reads = catalog.reads();
        userOf(authenticator, basic("admin:secret"));
        assertThat(catalog.reads()).isEqualTo(reads);
    }

    @Test
    void generatesAPrivatePasswordOnce() throws IOException {
        start(null);
        Path file = data.resolve("admin-password");
        String password = Files.readString(file).strip();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(catalog.current().snapshot().users().toString()).doesNotContain(password);

        start(null);
        start(password);
        assertThat(file).hasContent(password);
        assertThat(userOf(authenticator, basic("admin:" + password))).isEqualTo("ADMIN");
    }

    @Test
    void aStartThatFailedHalfWayKeepsItsPassword() throws IOException {
        catalog.failAfter(0, FakeCatalog.Mishap.LOST_BEFORE_LANDING);
        assertThatThrownBy(() -> start(null)).hasMessage("LOST_BEFORE_LANDING");
        String password = Files.readString(data.resolve("admin-password")).strip();
        start(null);
        assertThat(userOf(authenticator, basic("admin:" + password))).isEqualTo("ADMIN");
    }

    @Test
    void aNewPasswordEndsTheOldOneItsFileAndItsTokens() throws IOException {
        start(null);
        String old = basic(
                "admin:" + Files.readString(data.resolve("admin-password")).strip());
        String token = "Bearer " + issueToken(old);

        start("changed");
        now.addAndGet(Duration.ofSeconds(2).toNanos());
        assertThatThrownBy(() -> userOf(authenticator, old)).hasMessage(WRONG);
        assertThatThrownBy(() -> userOf(authenticator, token)).hasMessageContaining("not valid");
        assertThat(data).isEmptyDirectory();

        start(null);
        assertThat(userOf(authenticator, basic("admin:changed"))).isEqualTo("ADMIN");
    }

    @Test
    void aTokenHoldsWhereverTheSecretIsTheSame() {
        start("secret");
        String token = "Bearer " + issueToken(basic("admin:secret"));
        assertThat(userOf(coordinatorWith("secret"), token)).isEqualTo("ADMIN");
        assertThatThrownBy(() -> userOf(coordinatorWith("another"), token)).hasMessageContaining("not valid");
    }

    @Test
    void hashesAreSlowByDefault() {
        assertThat(new Passwords(SecuritySettings.of(name -> Optional.empty()).passwordRounds()).hash("x"))
                .startsWith("$pbkdf2-sha256$i=600000$");
    }

    private Authenticator coordinatorWith(String tokenSecret) {
        return new Authenticator(
                catalog,
                new Passwords(10),
                tokenSecret,
                null,
                event -> {},
                now::get,
                () -> Instant.EPOCH.plusNanos(now.get()));
    }

    @Test
    void tokensExpireAndCannotBeExtended() {
        start("secret");
        String token = "Bearer " + issueToken(basic("admin:secret"));
        assertThat(userOf(authenticator, token)).isEqualTo("ADMIN");
        assertThatThrownBy(() -> issueToken(token)).hasMessageContaining("Basic");
        assertThatThrownBy(() -> userOf(authenticator, token.replace(".3600.", ".9999.")))
                .hasMessageContaining("not valid");
        now.addAndGet(Authenticator.TOKEN_LIFE.toNanos());
        assertThatThrownBy(() -> userOf(authenticator, token)).hasMessageContaining("expired");
    }

    private static String userOf(Authenticator coordinator, String header) {
        return coordinator
                .authenticate(header, new Origin("here", new Object()))
                .user();
    }

    private String issueToken(String header) {
        return authenticator.issueToken(authenticator.authenticate(header, new Origin("here", new Object())));
    }

    private void start(String password) {
        new AdminAccount(catalog, new Passwords(10), data).establish(password);
    }

    private static String basic(String pair) {
        return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }
}
