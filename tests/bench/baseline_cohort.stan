// qlearn --prior cohort for two-rate.model as a user's file, written for speed: non-centred, with
// one vectorised likelihood. The trials are sorted by subject, and a subject's by context.
data {
  int subjects;
  int trials;
  array[trials] int subject;
  array[trials] int fresh;
  array[trials] int arm;
  vector[trials] reward;
}
parameters {
  real<lower=0, upper=1> alpha_pos;
  real<lower=0, upper=1> alpha_neg;
  real<lower=0> beta;
  real<lower=0> alpha_pos_spread;
  real<lower=0> alpha_neg_spread;
  real<lower=0> beta_spread;
  array[3] vector[subjects] score;
}
model {
  vector[subjects] gain_rate = inv_logit(logit(alpha_pos) + alpha_pos_spread * score[1]);
  vector[subjects] loss_rate = inv_logit(logit(alpha_neg) + alpha_neg_spread * score[2]);
  vector[subjects] sharpness = beta * exp(beta_spread * score[3]);
  vector[trials] lead;
  array[2] real q;
  for (t in 1:trials) {
    if (fresh[t]) q = {0.0, 0.0};
    lead[t] = q[arm[t]] - q[3 - arm[t]];
    real news = reward[t] - q[arm[t]];
    q[arm[t]] += news * (news < 0 ? loss_rate[subject[t]] : gain_rate[subject[t]]);
  }
  target += bernoulli_logit_lupmf(1 | sharpness[subject] .* lead);
  target += beta_lupdf([alpha_pos, alpha_neg] | 1.1, 1.1) + gamma_lupdf(beta | 1.2, 1.0 / 5);
  target += std_normal_lupdf([alpha_pos_spread, alpha_neg_spread, beta_spread]);
  for (k in 1:3) score[k] ~ std_normal();
}
