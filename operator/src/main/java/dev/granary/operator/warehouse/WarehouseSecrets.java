package dev.granary.operator.warehouse;

import dev.granary.client.GranaryClient;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.operator.certificate.Authority;
import dev.granary.operator.certificate.Identity;
import dev.granary.operator.certificate.KeyedCertificate;
import dev.granary.operator.certificate.Subject;
import dev.granary.operator.kube.Digest;
import dev.granary.operator.kube.Ownership;
import dev.granary.operator.kube.Secrets;
import dev.granary.operator.status.Events;
import dev.granary.operator.warehouse.api.TlsSpec;
import dev.granary.operator.warehouse.objects.Names;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Creates a warehouse's password and certificates, and renews the certificates. The Secrets outlive the warehouse. */
final class WarehouseSecrets {
    static final String URL = "url";
    static final String PASSWORD = "password";
    static final String TRUSTED = "ca.crt";
    private static final String CERTIFICATE = "tls.crt";
    private static final String KEY = "tls.key";
    private static final String CHANGED = "granary.dev/changed-at";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final KubernetesClient kubernetes;
    private final Names names;
    private final Events events;
    private final Instant now;

    WarehouseSecrets(KubernetesClient kubernetes, Names names, Events events, Instant now) {
        this.kubernetes = kubernetes;
        this.names = names;
        this.events = events;
        this.now = now;
    }

    /** Salted with what only a reader of the Secret knows, since anyone who can list pods sees it. */
    static String passwordDigest(Secret admin) {
        return Digest.of(admin.getMetadata().getUid(), Secrets.text(admin, PASSWORD));
    }

    /** Of a Secret that the spec names, if it does, and salted likewise. */
    String digestOf(@Nullable String name) {
        if (name == null) {
            return "";
        }
        Secret given = read(name);
        if (given == null) {
            throw new GranaryException(ErrorCode.INVALID_CONFIGURATION, "The Secret %s does not exist".formatted(name));
        }
        return Digest.of(given.getMetadata().getUid(), new TreeMap<>(given.getData()).toString());
    }

    /** Returns the admin Secret. With {@code onCells}, the clients' certificate is valid for the cells too. */
    Secret keep(TlsSpec tls, boolean onCells, Names database) {
        try {
            Authority authority = authority();
            identity(names.serviceTlsSecret(), authority, new Subject(List.of(names.warehouse()), true));
            return admin(tls, tls.enabled() ? trustedByClients(tls, onCells, authority, database) : "");
        } catch (GeneralSecurityException failure) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The Secret %s holds no usable authority; delete it to get a new one"
                            .formatted(names.authoritySecret()),
                    failure);
        }
    }

    private Authority authority() throws GeneralSecurityException {
        Secret live = readOwn(names.authoritySecret());
        Authority authority =
                live == null ? Authority.create(names.warehouse(), now) : new Authority(keyed(live)).renewedIfDue(now);
        if (live == null || !authority.stored().equals(keyed(live))) {
            write(live, tlsSecret(live, names.authoritySecret(), authority.stored()));
        }
        return authority;
    }

    private String trustedByClients(TlsSpec tls, boolean onCells, Authority authority, Names database)
            throws GeneralSecurityException {
        if (tls.secretName() == null) {
            Set<String> hosts = new LinkedHashSet<>(names.clientHosts(database));
            hosts.addAll(Objects.requireNonNullElse(tls.dnsNames(), List.of()));
            if (onCells) {
                hosts.add(names.cellHost("*"));
            }
            return identity(names.clientTlsSecret(), authority, new Subject(List.copyOf(hosts), false))
                    .trusted();
        }
        Secret given = read(tls.secretName());
        if (Secrets.text(given, CERTIFICATE).isEmpty()) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The Secret %s, which tls.secretName names, does not exist or has no %s"
                            .formatted(tls.secretName(), CERTIFICATE));
        }
        return Secrets.text(given, TRUSTED);
    }

    private Identity identity(String name, Authority authority, Subject subject) throws GeneralSecurityException {
        Secret live = readOwn(name);
        String changed =
                live == null ? null : live.getMetadata().getAnnotations().get(CHANGED);
        Identity present = new Identity(
                keyed(live), Secrets.text(live, TRUSTED), changed == null ? Instant.EPOCH : Instant.parse(changed));
        Identity next = present.renewedIfDue(authority, subject, now);
        if (!next.equals(present)) {
            write(
                    live,
                    tlsSecret(live, name, next.own())
                            .addToData(TRUSTED, Secrets.encode(next.trusted()))
                            .editMetadata()
                            .addToAnnotations(CHANGED, next.changed().toString())
                            .endMetadata());
            events.normal("CertificateIssued", "Wrote new certificates to the Secret " + name);
        }
        return next;
    }

    /** A Secret that the user made keeps its password. */
    private Secret admin(TlsSpec tls, String trusted) {
        Secret live = read(names.adminSecret());
        if (live != null && !isForThisWarehouse(live)) {
            Ownership.require(live, edit(null, names.adminSecret()).build());
        }
        SecretBuilder next = edit(live, names.adminSecret());
        if (Secrets.text(live, PASSWORD).isEmpty()) {
            byte[] password = new byte[24];
            RANDOM.nextBytes(password);
            next.addToData(PASSWORD, Secrets.encode(HexFormat.of().formatHex(password)));
        }
        Map.of("username", GranaryClient.ADMIN, URL, names.url(tls.enabled()), TRUSTED, trusted)
                .forEach((key, text) -> next.addToData(key, Secrets.encode(text)));
        if (trusted.isEmpty()) {
            next.removeFromData(TRUSTED);
        }
        return live != null && next.getData().equals(live.getData()) ? live : write(live, next);
    }

    /** Another program's Secret may well be called NAME-admin too. */
    private boolean isForThisWarehouse(Secret admin) {
        return Set.of(PASSWORD).containsAll(admin.getData().keySet())
                || List.of(names.url(true), names.url(false)).contains(Secrets.text(admin, URL));
    }

    private SecretBuilder tlsSecret(@Nullable Secret live, String name, KeyedCertificate content) {
        return edit(live, name)
                .withType("kubernetes.io/tls")
                .addToData(CERTIFICATE, Secrets.encode(content.certificate()))
                .addToData(KEY, Secrets.encode(content.key()));
    }

    private static KeyedCertificate keyed(@Nullable Secret secret) {
        return new KeyedCertificate(Secrets.text(secret, CERTIFICATE), Secrets.text(secret, KEY));
    }

    private SecretBuilder edit(@Nullable Secret live, String name) {
        return live == null
                ? new SecretBuilder().withMetadata(names.metadata(name).build())
                : new SecretBuilder(live);
    }

    private @Nullable Secret read(String name) {
        return kubernetes
                .secrets()
                .inNamespace(names.namespace())
                .withName(name)
                .get();
    }

    private @Nullable Secret readOwn(String name) {
        Secret live = read(name);
        if (live != null) {
            Ownership.require(live, edit(null, name).build());
        }
        return live;
    }

    private Secret write(@Nullable Secret live, SecretBuilder next) {
        return live == null
                ? kubernetes.resource(next.build()).create()
                : kubernetes.resource(next.build()).update();
    }
}
