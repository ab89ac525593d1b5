package dev.granary.e2e;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The files with which a server speaks TLS to its clients. */
public final class Certificates {
    private Certificates() {}

    /** A certificate for localhost that is its own authority. */
    public static void issue(Path folder, String algorithm) throws Exception {
        KeyPair key = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        X500Name name = new X500Name("CN=" + algorithm);
        Date end = Date.from(Instant.now().plus(Duration.ofDays(1)));
        String signature = algorithm.equals("EC") ? "SHA256withECDSA" : "SHA256withRSA";
        write(
                folder.resolve("tls.crt"),
                new JcaX509v3CertificateBuilder(
                                name, BigInteger.ONE, Date.from(Instant.EPOCH), end, name, key.getPublic())
                        .addExtension(
                                Extension.subjectAlternativeName,
                                false,
                                new GeneralNames(new GeneralName(GeneralName.dNSName, "localhost")))
                        .build(new JcaContentSignerBuilder(signature).build(key.getPrivate())));
        write(folder.resolve("tls.key"), new JcaPKCS8Generator(key.getPrivate(), null).generate());
    }

    private static void write(Path file, Object item) throws IOException {
        try (JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            out.writeObject(item);
        }
    }
}
