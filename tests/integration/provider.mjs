// An OpenID Connect provider at which any address signs in. Arguments: its port, the way back.
import Provider from "oidc-provider";

const [port, back] = process.argv.slice(2);
new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "lens", client_secret: "a test secret", redirect_uris: [back] }],
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  conformIdTokenClaims: false,
  pkce: { required: () => false },
  features: { rpInitiatedLogout: { enabled: false } },
  findAccount: (_, id) => ({
    accountId: id,
    claims: () => ({ sub: id, email: id, email_verified: !id.startsWith("unverified") }),
  }),
}).listen(port, "127.0.0.1");
